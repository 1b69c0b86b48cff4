"""The parts that every chart is made of."""
