"""Reading a designer's spreadsheet as it comes."""
