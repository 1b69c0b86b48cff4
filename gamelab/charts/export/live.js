// Turns each <figure class="live"> from a still into sliders. The data's layout is described in
// live_frames.py. Nothing is computed here, and users' text is only ever set as text.
(() => {
  "use strict";
  const ROW = 22; // pixels for a row's name, and for each of its bars
  const DASHES = [[], [7, 3], [2, 3], [7, 3, 2, 3]];
  const BORDERS = ["solid", "dashed", "dotted", "double"]; // the same, in the key
  const STEPS = { "steps-pre": "step-before", "steps-post": "step-after" };

  function element(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  // One chart serves every form: it draws whatever shapes it is given, in the data's own units.
  function specification(colours, font) {
    const x = (field) => ({ scale: "x", field });
    const y = (field) => ({ scale: "y", field });
    const own = (...fields) => Object.fromEntries(fields.map((field) => [field, { field }]));
    const mark = (type, data, update, more) => ({ type, from: { data }, encode: { update }, interactive: false, ...more });
    const box = { x: x("x"), x2: x("x2"), y: y("y"), y2: y("y2") };
    const at = { x: x("x"), y: y("y") };
    const axis = (scale, orient, more) => ({
      scale, orient, values: { signal: `${scale}Ticks` }, labelColor: colours.muted, labelFont: font,
      labelFontSize: 12, domainColor: colours.muted, tickColor: colours.muted, gridColor: colours.grid,
      encode: { labels: { update: { text: { signal: `${scale}Names[indexof(${scale}Ticks, datum.value)]` } } } },
      ...more,
    });
    const line = { ...at, ...own("stroke", "strokeDash", "interpolate"), strokeWidth: { value: 2 }, defined: { signal: "datum.y != null" } };
    return {
      autosize: "none",
      signals: ["xLimits", "yLimits", "xTicks", "yTicks", "xNames", "yNames"].map((name) => ({ name, value: [0, 1] })),
      data: ["boxes", "rules", "lines", "dots", "texts", "targets"].map((name) => ({ name })),
      scales: [
        { name: "x", domain: { signal: "xLimits" }, range: "width", zero: false },
        { name: "y", domain: { signal: "yLimits" }, range: "height", zero: false },
      ],
      axes: [axis("x", "bottom", { labelFlush: 12 }), axis("y", "left", { grid: true, domain: false, ticks: false, labelPadding: 6 })],
      marks: [
        mark("rect", "boxes", { ...box, ...own("fill", "fillOpacity", "stroke") }),
        { type: "group", from: { facet: { data: "lines", name: "line", groupby: "line" } }, sort: { field: "datum.line" }, marks: [mark("line", "line", line)] },
        mark("rule", "rules", { ...box, ...own("stroke", "strokeWidth", "strokeOpacity", "strokeDash") }),
        mark("symbol", "dots", { ...at, ...own("fill", "size", "shape"), yOffset: { field: "dy" } }),
        mark("text", "texts", { ...at, ...own("text", "fill", "dx", "dy", "align", "fontWeight"), font: { value: font }, fontSize: { value: 13 }, baseline: { value: "middle" } }),
        mark("rect", "targets", { ...box, fill: { value: "transparent" } }, { interactive: true, aria: false }),
      ],
    };
  }

  function ticks([low, high], most, whole) {
    const least = Math.max((high - low) / most, whole ? 1 : 0);
    const unit = 10 ** Math.floor(Math.log10(least));
    const step = unit * [1, 2, 5, 10].find((each) => each * unit >= least);
    const first = Math.ceil(low / step - 1e-9);
    const count = Math.floor(high / step + 1e-9) - first + 1;
    return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
  }

  const written = (value, percent) =>
    (percent ? 100 * value : value).toLocaleString("en", { maximumSignificantDigits: 10, useGrouping: "min2", notation: value && Math.abs(value) < 1e-7 ? "scientific" : "standard" }).replaceAll("-", "−") + (percent ? "%" : "");

  class Live {
    constructor(figure) {
      this.figure = figure;
      this.data = JSON.parse(figure.querySelector("script").textContent);
      this.at = this.data.knobs.map((knob) => knob.start);
      this.start = this.frame();
      this.root = element(figure, "div", { hidden: true });
      if (this.data.heading) element(this.root, "p", { className: "heading", textContent: this.data.heading });
      const knobs = element(this.root, "div", { className: "knobs" });
      this.setters = this.data.knobs.map((knob, index) => this.control(knobs, knob, index));
      const add = (tag, className) => element(this.root, tag, { className });
      this.finding = add("p", "finding");
      this.finding.setAttribute("aria-live", "polite");
      this.chart = add("div", "chart");
      [this.key, this.ylabel, this.plot, this.xlabel] = ["key", "small", "plot", "small"].map((className) => element(this.chart, "div", { className }));
      this.xlabel.style.textAlign = "center";
      [this.note, this.notice] = [add("p", "small"), add("p", "small")];
      const fixed = this.data.knobs.filter((knob) => knob.values.length === 1);
      const withFixed = fixed.map((knob) => `${knob.name.replaceAll("_", " ")} = ${knob.values[0]}`).join(", ");
      add("p", "small").textContent = `${withFixed && `With ${withFixed}. `}${this.data.thinned}`;
      this.details = add("details", "small");
      element(this.details, "summary", { textContent: "The numbers" });
      this.table = element(this.details, "table");
      this.details.ontoggle = () => this.list();
      this.tip = element(this.root, "div", { className: "tip", hidden: true, role: "tooltip" });
      this.plot.onpointerleave = (event) => { this.tip.hidden ||= event.pointerType === "mouse"; };
    }

    // Adds a knob's control, and returns what moves it to a value's place.
    control(parent, knob, index) {
      if (knob.values.length === 1) return () => {};
      const id = `live-${this.figure.dataset.key}-${index}`;
      element(parent, "label", { htmlFor: id, textContent: knob.name.replaceAll("_", " ") });
      const input = element(parent, knob.kind === "select" ? "select" : "input", { id });
      const shown = element(parent, "span", { className: "value" });
      // Evenly spaced whole numbers are the slider's own values; any others go by their place.
      const [a, b] = knob.values.map(Number);
      const even = b > a && knob.values.every((value, i) => Number.isInteger(+value) && +value === a + i * (b - a));
      const [min, step] = even && knob.kind === "range" ? [a, b - a] : [0, 1];
      if (knob.kind === "select") knob.values.forEach((textContent, value) => element(input, "option", { textContent, value }));
      else Object.assign(input, { type: knob.kind, min, step, max: min + step * (knob.values.length - 1) });
      if (knob.kind === "range") shown.style.minWidth = `${Math.max(...knob.values.map((value) => value.length))}ch`;
      input.oninput = () => {
        this.at[index] = knob.kind === "checkbox" ? knob.values.indexOf(input.checked ? "True" : "False") : (input.value - min) / step;
        this.notice.textContent = "";
        this.update();
      };
      // Not during a drag: browsers are slow to change an address, and refuse to do it often.
      input.onchange = () => {
        this.writeAddress();
        clearTimeout(this.later);
        this.later = setTimeout(() => this.writeAddress(), 400);
      };
      return (place) => {
        if (knob.kind === "checkbox") input.checked = knob.values[place] === "True";
        else input.value = min + step * place;
        if (knob.kind === "range") input.setAttribute("aria-valuetext", (shown.textContent = knob.values[place]));
      };
    }

    parameter(knob) {
      return this.figure.dataset.key ? `${this.figure.dataset.key}.${knob.name}` : knob.name;
    }

    readAddress() {
      const given = new URLSearchParams(location.hash.slice(1));
      const missing = [];
      this.data.knobs.forEach((knob, index) => {
        const value = given.get(this.parameter(knob));
        const place = value === null ? knob.start : knob.values.indexOf(value);
        if (place < 0) missing.push(`${knob.name} = ${value}`);
        this.at[index] = place < 0 ? knob.start : place;
      });
      this.notice.textContent = missing.length ? `The address asks for ${missing.join(" and ")}, which this page does not have.` : "";
    }

    writeAddress() {
      const given = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
      this.data.knobs.forEach((knob, index) => {
        given.delete(this.parameter(knob)); // so that the sliders last moved come last
        if (knob.values.length > 1) given.set(this.parameter(knob), knob.values[this.at[index]]);
      });
      try {
        history.replaceState(null, "", `#${given}`);
      } catch {
        // A sandboxed iframe has no address of its own to change.
      }
    }

    frame() {
      const { knobs, frames, fields, pool } = this.data;
      const found = frames[knobs.reduce((index, knob, i) => index * knob.values.length + this.at[i], 0)];
      if (!Array.isArray(found)) return { error: pool[found] };
      const frame = Object.fromEntries(fields.map((name, i) => [name, name === "at" ? found[i] : pool[found[i]]]));
      frame.series = frame.series.map((place, index) => {
        const { places, texts, spans, ...rest } = pool[place];
        const { names, colours, inks } = frame.layout;
        const words = texts.map((text, i) => pool[text] + (pool[spans?.[i]] ? ` (${pool[spans[i]]})` : ""));
        const unbounded = (i) => pool[spans?.[i]] && rest.highs[i] === null;
        return { ...rest, places: pool[places], texts: texts.map((text) => pool[text]), words, unbounded, index, name: names[index], colour: colours[index], ink: inks[index] };
      });
      return frame;
    }

    async open() {
      const font = getComputedStyle(this.figure).fontFamily;
      const options = { mode: "vega", renderer: "svg", actions: false, ast: true, defaultStyle: false, tooltip: false };
      this.view = (await vegaEmbed(this.plot, specification(this.data.colours, font), options)).view;
      for (const kind of ["pointermove", "pointerdown"]) {
        this.view.addEventListener(kind, (event, item) => this.hover(event, item?.datum?.tip));
      }
      this.measure = Object.assign(document.createElement("canvas").getContext("2d"), { font: `13px ${font}` });
      this.readAddress();
      this.root.hidden = false;
      this.figure.querySelector(".still").hidden = true;
      await this.update();
      const last = [...new URLSearchParams(location.hash.slice(1)).keys()].at(-1);
      if (this.figure.dataset.key && last?.startsWith(`${this.figure.dataset.key}.`)) setTimeout(() => this.figure.scrollIntoView());
      addEventListener("hashchange", () => {
        if (!location.hash.includes("=") && location.hash) return; // a link to a heading
        this.readAddress();
        this.update();
      });
      new ResizeObserver(() => this.width !== this.root.clientWidth && this.update()).observe(this.root);
    }

    hover(event, words) {
      this.tip.hidden = !words;
      if (!words) return;
      this.tip.textContent = words;
      const around = this.figure.getBoundingClientRect();
      this.tip.style.left = "0";
      const left = Math.min(event.clientX - around.left + 12, around.width - this.tip.offsetWidth);
      Object.assign(this.tip.style, { left: `${Math.max(left, 0)}px`, top: `${event.clientY - around.top - this.tip.offsetHeight - 10}px` });
    }

    update() {
      this.setters.forEach((set, index) => set(this.at[index]));
      const frame = this.frame();
      this.width = this.root.clientWidth;
      this.tip.hidden = true;
      this.finding.textContent = frame.error ? `No answer at this setting. ${frame.error}` : frame.title;
      this.note.textContent = frame.note ?? "";
      this.chart.style.visibility = frame.error ? "hidden" : "";
      this.list();
      if (frame.error) return;
      this.xlabel.textContent = frame.layout.xlabel;
      this.ylabel.textContent = frame.layout.ylabel;
      this.key.replaceChildren();
      const { rows } = frame.layout;
      for (const { name, colour, index } of frame.series.filter((each) => each.name)) {
        const entry = element(this.key, "span", { textContent: name });
        entry.prepend(Object.assign(document.createElement("i"), { style: rows.length ? `background: ${colour}` : `width: 1.6em; height: 0.3em; border-top: 3px ${BORDERS[Math.floor(index / 3) % 4]} ${colour}` }));
      }
      // Vega may still be drawing, so only the newest frame is kept for when it has finished.
      this.next = frame;
      return (this.drawing = Promise.resolve(this.drawing).then(() => this.next && this.draw(this.next)));
    }

    // Each place or row, with what every series has there.
    entries(frame) {
      const found = new Map();
      for (const { places, words, name } of frame.series) {
        places.forEach((place, i) => words[i] && found.set(place, [...(found.get(place) ?? []), name ? `${name}: ${words[i]}` : words[i]]));
      }
      const { rows, xlabel } = frame.layout;
      const head = (place) => (rows.length ? rows[place] : `${xlabel} ${written(place)}`);
      return [...found].sort((a, b) => a[0] - b[0]).map(([place, words]) => ({ place, head: head(place), words }));
    }

    // The same values as hovering gives, for a keyboard or a screen reader.
    list() {
      this.table.replaceChildren();
      const frame = this.details.open && this.frame();
      for (const { head, words } of frame && !frame.error ? this.entries(frame) : []) {
        const row = this.table.insertRow();
        element(row, "th", { textContent: head, scope: "row" });
        element(row, "td", { textContent: words.join("; ") });
      }
    }

    draw(frame) {
      this.next = null;
      const { rows, limits, percent } = frame.layout;
      const shapes = { boxes: [], rules: [], lines: [], dots: [], texts: [], targets: [] };
      const xLimits = limits.x ?? [0, 1];
      const yTicks = rows.length ? [] : ticks(limits.y, 6).filter((tick) => !percent || limits.y[1] > 1.05 || tick <= 1);
      const yNames = yTicks.map((tick) => written(tick, percent));
      const left = Math.max(1, ...yNames.map((name) => this.measure.measureText(name).width + 8));
      const width = Math.max(this.width - left - 2, 50);
      const height = rows.length ? this.rows(frame, shapes, xLimits, width) : Math.min(320, Math.max(200, 0.6 * width));
      if (!rows.length) this.alongLine(frame, shapes);
      const whole = !rows.length && frame.series.every(({ places }) => places.every(Number.isInteger));
      const across = percent && rows.length > 0;
      const xTicks = ticks(xLimits, Math.min(width / 52, 12), whole).filter((tick) => !across || xLimits[1] > 1.17 || tick <= 1);
      const signals = { xLimits, yLimits: limits.y ?? [height, 0], xTicks, yTicks, yNames, xNames: xTicks.map((tick) => written(tick, across)) };
      Object.assign(signals, { width, height, padding: { left, right: 2, top: 8, bottom: 24 } });
      // Axes and sizes are slow to redo, and seldom change.
      for (const [name, value] of Object.entries(signals)) {
        if (JSON.stringify(value) !== JSON.stringify(this.view.signal(name))) this.view.signal(name, value);
      }
      for (const [name, values] of Object.entries(shapes)) this.view.data(name, values);
      return this.view.runAsync();
    }

    // Bars and parts, each row under its name. The y scale is in pixels. Returns the height.
    rows(frame, shapes, [low, high], width) {
      const { ink, muted, background } = this.data.colours;
      const parts = frame.layout.form === "parts";
      const bar = parts ? 1.7 * ROW : ROW;
      const entries = new Map(this.entries(frame).map((entry) => [entry.place, entry]));
      const text = (x, y, text, more) => shapes.texts.push({ x, y, text, fill: ink, align: "left", ...more });
      const tops = [];
      let y = 0;
      frame.layout.rows.forEach((name, row) => {
        const from = y;
        for (const line of this.wrapped(name, width)) text(low, (y += 17) - 10, line);
        tops.push(y);
        let left = 0;
        for (const { values, lows, highs, texts, colour, ink: onBar } of frame.series) {
          const value = values[row];
          if (value !== null) shapes.boxes.push({ x: left, x2: left + value, y, y2: y + bar, fill: colour, fillOpacity: 1, stroke: parts && value > 0.01 ? background : null });
          if (parts) {
            if (this.measure.measureText(texts[row]).width + 6 < value * width) text(left + value / 2, y + bar / 2, texts[row], { align: "center", fill: onBar });
            left += value;
            continue;
          }
          const [from, to, middle] = [lows?.[row] ?? value, highs?.[row] ?? value, y + bar / 2];
          if (from !== to) this.interval(shapes, { x: from, x2: to, y: middle, y2: middle });
          // A figure with no room at its bar's end goes on the other side of zero, or inside it.
          const room = (value < 0 ? from - low : high - to) / (high - low) * width - 6;
          const fits = this.measure.measureText(texts[row]).width < room;
          const after = value < 0 !== fits;
          const x = fits ? (value < 0 ? from : to) : value < 0 ? to : from;
          if (value !== null) text(x, middle, texts[row], { align: after ? "left" : "right", dx: after ? 4 : -4, fill: fits ? ink : onBar });
          y += bar;
        }
        y += (parts ? bar : 0) + 12;
        const entry = entries.get(row);
        if (entry) shapes.targets.push({ x: low, x2: high, y: from, y2: y, tip: [entry.head, ...entry.words].filter(Boolean).join("\n") });
      });
      for (const [x, place] of frame.marks ?? []) {
        const row = Math.round(place);
        const down = parts ? bar : ((place - row + 0.36) / 0.72) * bar * frame.series.length;
        shapes.dots.push({ x, y: tops[row] + down, dy: 4, shape: "triangle-up", size: 70, fill: muted });
      }
      if (low < 0) shapes.rules.push({ x: 0, x2: 0, y: tops[0], y2: y, stroke: muted, strokeWidth: 1, strokeOpacity: 0.5, strokeDash: [] });
      return y;
    }

    wrapped(name, width) {
      const lines = [];
      const fits = (line) => this.measure.measureText(line).width <= width;
      for (const piece of (name.match(/ ?[^ ]+/g) ?? []).flatMap((word) => (fits(word) ? [word] : [...word]))) {
        if (lines.length && fits(lines.at(-1) + piece)) lines.push(lines.pop() + piece);
        else lines.push(piece.trimStart());
      }
      return lines;
    }

    interval(shapes, ends, more) {
      const { ink, background } = this.data.colours;
      const rule = { ...ends, stroke: ink, strokeWidth: 1.5, strokeOpacity: 1, strokeDash: [], ...more };
      shapes.rules.push(...(more ? [] : [{ ...rule, stroke: background, strokeWidth: 3.5 }]), rule);
    }

    // Distributions and curves, over the faint start.
    alongLine(frame, shapes) {
      const { faint, accent, ink } = this.data.colours;
      const { x: [left, right], y: [bottom, top] } = frame.layout.limits;
      const curve = frame.layout.form === "curve";
      for (const each of frame.marks ? [this.start, frame] : [frame]) {
        const old = each !== frame;
        for (const { places, values, lows, highs, unbounded, style, width, path, index, ...series } of each.series) {
          const colour = old ? faint : series.colour;
          const [xs, ys] = path ?? [places, values];
          xs.forEach((x, i) => {
            const y = ys[i];
            if (style === "bars") shapes.boxes.push({ x: x - width / 2, x2: x + width / 2, y: 0, y2: y, fill: colour, fillOpacity: old ? 0.45 : 1, stroke: old ? colour : null, old });
            else if (style === "stems") this.interval(shapes, { x, x2: x, y: 0, y2: y }, { stroke: colour });
            else shapes.lines.push({ x, y, line: old ? -1 - index : index, stroke: colour, strokeDash: DASHES[Math.floor(index / 3) % 4], interpolate: STEPS[style] ?? "linear" });
            if (style !== "bars" && y !== null && (curve || xs.length <= 41)) shapes.dots.push({ x, y, dy: 0, shape: "circle", size: 22, fill: colour });
          });
          (old || !lows ? [] : places).forEach((x, i) => {
            const more = curve ? { stroke: colour, strokeWidth: 5, strokeOpacity: 0.4 } : undefined;
            if (unbounded(i)) this.interval(shapes, { x, x2: x, y: bottom, y2: top }, { stroke: colour, strokeDash: [2, 3] });
            else if (lows[i] !== null) this.interval(shapes, { x, x2: x, y: lows[i], y2: highs[i] }, more);
          });
        }
        if (!curve) continue;
        const [{ places, values, texts }] = each.series;
        const [x, y] = [places[each.at], values[each.at]];
        shapes.dots.push({ x, y, dy: 0, shape: "circle", size: 140, fill: old ? faint : accent });
        const after = x < (left + right) / 2;
        const climbs = values[each.at + (after ? 1 : -1)] > y && y > bottom + 0.1 * (top - bottom); // into the label's usual place
        if (!old) shapes.texts.push({ x, y, text: texts[each.at], fill: ink, align: after ? "left" : "right", dx: after ? 6 : -6, dy: climbs ? 16 : -16, fontWeight: "bold" });
      }
      shapes.boxes.sort((a, b) => a.old - b.old); // the start's bars are see-through, and go on top
      this.entries(frame).forEach(({ place, head, words }, i, every) => {
        const [x, x2] = [(place + (every[i - 1]?.place ?? place)) / 2, (place + (every[i + 1]?.place ?? place)) / 2];
        const half = Math.max(x2 - x, frame.series[0].width ?? 0);
        const ends = { x: i ? x : Math.max(left, place - half), x2: every[i + 1] ? x2 : Math.min(right, place + half) };
        shapes.targets.push({ ...ends, y: bottom, y2: top, tip: [head, ...words].join("\n") });
      });
    }
  }

  for (const figure of document.querySelectorAll("figure.live[data-key]")) new Live(figure).open();
})();
