const chart = (kind, title, note, ...parts) =>
  el("figure", { class: kind }, el("figcaption", {}, el("h3", {}, title), el("p", {}, note)), parts.flat());

const axis = (...labels) => el("div", { class: "axis" }, labels.map((label) => el("span", {}, label)));

// bars draws items of {value, title, classes}. Their titles are also the text for a screen reader.
function bars(items) {
  const most = Math.max(...items.map((item) => item.value));
  const label = items.filter((item) => item.value || item.classes).map((item) => item.title).join("; ");
  return el("div", { class: "bars", role: "img", "aria-label": label }, items.map((item) => {
    const bar = item.value > 0 && el("i", {});
    if (bar) bar.style.height = `${(100 * item.value) / most}%`;
    return el("div", { class: item.classes ?? "", title: item.title }, bar);
  }));
}

function histogram(sizes) {
  const bins = sizes.histogram;
  const range = (i) => (bins[i].below ? `${bytes(bins[i - 1]?.below ?? 0)} to ${bytes(bins[i].below)}` : `from ${bytes(bins[i - 1]?.below ?? 0)}`);
  const every = Math.ceil(bins.length / 4);
  const edges = bins.map((bin, i) => {
    if (!bin.below || i % every !== 0) return null;
    const label = el("span", {}, bytes(bin.below));
    label.style.left = `${(100 * (i + 1)) / bins.length}%`;
    return label;
  });
  return chart("histogram", "File sizes", `median ${bytes(sizes.p50)}, largest ${bytes(sizes.max)}`,
    bars(bins.map((bin, i) => ({ value: bin.files, title: `${range(i)}: ${plural(bin.files, "file")}, ${bytes(bin.bytes)}` }))),
    el("div", { class: "axis edges" }, edges));
}

function taskChart(read) {
  const byRows = read.chart.every((bar) => bar.rows !== undefined);
  const amount = (n) => (byRows ? plural(Math.round(n), "row") : bytes(Math.round(n)));
  let next = 0;
  const items = read.chart.map((bar) => {
    const first = next, busy = bar.tasks - (bar.empty ?? 0), allEmpty = busy === 0;
    // An empty task is given bytes but reads no rows, and would pull its neighbours' average down.
    const value = byRows ? bar.rows / Math.max(1, busy) : bar.bytes / bar.tasks;
    next += bar.tasks;
    const tasks = bar.tasks === 1 ? `task ${count(first)}: ${amount(value)}` : `tasks ${count(first)} to ${count(next - 1)}: ${amount(value)} each on average`;
    return {
      value: allEmpty ? 0 : value,
      title: tasks + (bar.empty ? `; ${count(bar.empty)} empty` : ""),
      classes: bar.empty ? `critical has-empty${allEmpty ? " all-empty" : ""}` : undefined,
    };
  });
  const about = read.rows_accuracy === "estimated" ? "about " : "";
  const note = [
    `tallest bar ${byRows ? about : ""}${amount(Math.max(...items.map((item) => item.value)))} a task`,
    read.empty_partitions > 0 && el("b", { class: "critical ink" }, ` · ${about}${count(read.empty_partitions)} empty`),
  ];
  return chart("tasks", "Tasks", note, bars(items), axis("task 0", next > 1 && count(next - 1)));
}

// trendChart draws one measure over time, from zero, so that a small change looks small.
function trendChart(trend, measure, title) {
  const points = trend.filter((point) => point[measure] !== undefined);
  if (points.length < 2) return null;
  const first = points[0], last = points.at(-1), most = Math.max(1, ...points.map((point) => point[measure]));
  const x = (point) => 100 * (last.time > first.time ? (point.time - first.time) / (last.time - first.time) : points.indexOf(point) / (points.length - 1));
  const xy = (point) => `${x(point)},${100 - (94 * point[measure]) / most}`;
  const line = points.map(xy).join(" ");
  const shifts = measure === "partitions" ? points.filter((point) => point.settingsChanged) : [];
  const note = `${count(first[measure])} → ${count(last[measure])} (${signed(last[measure] - first[measure])})`;
  const label = day(first.time) === day(last.time) ? minute : day;
  return chart("trend", title, note + (shifts.length ? " · dashed: settings changed" : ""),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": `${title}: ${note}` },
      svg("polygon", { points: `0,100 ${line} 100,100` }),
      svg("polyline", { points: line }),
      shifts.map((point) => svg("line", { x1: x(point), x2: x(point), y1: 0, y2: 100 })),
      points.map((point) => svg("path", { d: `M${xy(point)}h0` }, svg("title", {}, `${minute(point.time)}: ${count(point[measure])}`)))),
    axis(label(first.time), label(last.time)));
}
