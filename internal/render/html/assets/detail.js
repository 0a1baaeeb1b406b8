function command(text) {
  const shown = el("pre", {});
  shown.textContent = text.split("\n").map(printable).join("\n");
  const button = el("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(shown);
      button.textContent = "Selected; now copy";
    }
  };
  button.onblur = () => (button.textContent = "Copy");
  return el("div", { class: "command" }, shown, button);
}

function finding(f, news) {
  const kind = f.suppressed ? "suppressed" : f.severity;
  const status = news.find((change) => change.code === f.code && change.status !== "suppressed")?.status;
  const facts = [
    ...Object.entries(f.evidence ?? {}).map(([name, value]) => `${name}: ${count(value)}`),
    ...(f.wasted_bytes ? [`waste, by which tables are ranked: ${bytes(f.wasted_bytes)}`] : []),
    ...(f.examples ?? []),
  ];
  return el("article", { class: `finding ${kind}` },
    el("div", { class: "title" }, el("h3", {}, f.code), badge(kind), status && badge(status === "better" ? "ok" : kind, status)),
    el("p", {}, f.message),
    f.suppressed && el("p", { class: "muted" }, `Suppressed${f.suppressed.expires ? " until " + day(f.suppressed.expires) : ""}: ${f.suppressed.reason}`),
    el("p", { class: "muted" }, f.fix),
    f.command && command(f.command),
    facts.length > 0 && el("details", {}, el("summary", {}, "Evidence"), el("ul", {}, facts.map((fact) => el("li", {}, fact)))));
}

function notesOn({ table, news }) {
  const kept = { retained: "Kept for older versions", unreferenced: "In no known version", leftovers: "Left over in temporary folders" };
  const options = Object.entries(table.read_options ?? {}).map((pair) => pair.join("="));
  return [
    ...news.filter((change) => change.status === "fixed").map((change) => `Fixed since the previous run: ${change.code}.`),
    ...Object.keys(kept).filter((key) => table.storage[key]?.files)
      .map((key) => `${kept[key]}: ${plural(table.storage[key].files, "file")}, ${bytes(table.storage[key].bytes)}.`),
    options.length > 0 && `Read it with ${options.join(", ")}.`,
    ...(table.read?.caveats ?? []),
    ...(table.warnings ?? []),
  ].filter(Boolean);
}

function detail(entry) {
  const { table, findings, trend } = entry;
  const { read, compacted } = table;
  const columns = table.partition_columns?.map((column) => column.name).join(", ");
  const traits = [table.kind !== "files" && table.kind, table.format, columns ? `partitioned by ${columns}` : table.layout, table.snapshot];
  const charts = [table.sizes?.histogram?.length > 0 && histogram(table.sizes), read?.chart?.length > 0 && taskChart(read)].filter(Boolean);
  const trendCharts = [trendChart(trend, "files", "Files over time"), trendChart(trend, "partitions", "Partitions over time")].filter(Boolean);
  const notes = notesOn(entry);
  return [
    el("div", {},
      el("div", { class: "title" }, el("h2", {}, entry.name), badge(entry.health)),
      el("p", { class: "muted" }, [table.location, ...traits].filter(Boolean).join(" · "))),
    !table.complete && el("p", { class: "notice warning" }, "Part of this table was not seen. Its counts may be too low, and findings may be missing."),
    el("dl", { class: "figures" },
      figure("Live files", orUnknown(entry.files, count), table.directories && `in ${plural(table.directories, "directory")}`),
      figure("Size", orUnknown(entry.bytes, bytes), table.modified && `written ${day(table.modified)}`),
      figure("Partitions", partitionsOf(entry), read?.accuracy),
      compacted && figure("After compaction", `~${count(compacted.partitions)}`, `from ${plural(compacted.files, "file")}`)),
    charts.length > 0 && el("div", { class: "pair" }, charts),
    trendCharts.length > 0 && el("div", { class: "pair" }, trendCharts),
    ...findings.map((f) => finding(f, entry.news)),
    entry.health === "ok" && findings.length === 0 && el("p", { class: "ok ink" }, "No findings."),
    notes.length > 0 && el("div", { class: "muted" }, notes.map((note) => el("p", {}, note))),
  ];
}
