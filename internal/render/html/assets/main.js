function showHeader() {
  const { settings, requests } = scan;
  const assumed = (key) => (settings.assumed?.includes(key) ? " (assumed)" : "");
  show(byId("about"), [
    minute(scan.started),
    `Spark ${settings.spark_version}${assumed("spark_version")}`,
    plural(settings.cores, "core") + assumed("cores"),
    scan.listing && `files as in ${scan.listing.path}, ${scan.listing.taken ? "taken " + minute(scan.listing.taken) : "of unknown age"}`,
  ].filter(Boolean).join(" · "));
  show(byId("footer"), [
    `lakescan ${scan.version ?? ""}`,
    `${scan.seconds.toFixed(1)} s, ${count(requests.list)} list and ${count(requests.get)} get requests`,
    ...Object.entries(settings.conf ?? {}).map(([key, value]) => `${key}=${value}${assumed(key)}`),
    ...(scan.include ?? []).map((pattern) => `only ${pattern}`),
    ...(scan.exclude ?? []).map((pattern) => `without ${pattern}`),
  ].join(" · "));
}

function showNotices() {
  const items = (lines) => el("ul", {}, lines.map((line) => el("li", {}, line)));
  const gaps = (scan.unlisted ?? []).map((gap) =>
    `${gap.location}${gap.after ? " after " + gap.after : ""}${gap.through ? " through " + gap.through : ""}: ${gap.cause}`);
  const tally = [...Map.groupBy(changes, (change) => change.status)].map(([status, its]) => `${count(its.length)} ${status}`);
  show(byId("notices"),
    !scan.complete && el("div", { class: "notice critical", role: "alert" },
      el("b", {}, "This scan is incomplete. "), "Counts may be too low, and tables and findings may be missing.", items(gaps)),
    scan.warnings?.length > 0 && el("div", { class: "notice warning" }, el("b", {}, plural(scan.warnings.length, "warning")), items(scan.warnings)),
    changes.length > 0 && el("details", { class: "notice info" },
      el("summary", {}, el("b", {}, "Since the previous run: "), tally.join(", ")),
      items(changes.map((change) => `${change.status}: ${nameOf(change.table)} ${change.code ?? ""}`))));
}

function showTotals() {
  const having = (health) => entries.filter((entry) => entry.health === health).length;
  const alarm = (health) => el("span", { class: having(health) ? `${health} ink` : "" }, count(having(health)));
  const worst = (health) => having(health) > 0 && `worst: ${entries.find((entry) => entry.health === health).name.split("/").at(-1)}`;
  const lacking = (key) => {
    const unknown = entries.filter((entry) => entry[key] === undefined).length;
    return unknown > 0 && `unknown for ${plural(unknown, "table")}`;
  };
  const partitions = sum(entries, (entry) => entry.partitions);
  const compacted = sum(entries, (entry) => entry.table.compacted?.partitions ?? entry.partitions);
  show(byId("totals"),
    figure("Tables", count(entries.length), `${count(having("ok"))} ok${having("suppressed") ? `, ${count(having("suppressed"))} suppressed` : ""}`),
    figure("Critical", alarm("critical"), worst("critical")),
    figure("With warnings", alarm("warning"), worst("warning")),
    figure("Live files", count(sum(entries, (entry) => entry.files)), lacking("files") || `of ${plural(scan.objects, "object")}`),
    figure("Live size", bytes(sum(entries, (entry) => entry.bytes)), `of ${bytes(scan.bytes)} listed`),
    figure("Partitions", count(partitions), compacted < partitions ? `about ${count(compacted)} after compaction` : lacking("partitions")));
  show(byId("legend"), ["critical", "warning", "ok", "suppressed", "incomplete", "unknown"].filter(having).map((health) => el("span", { class: health }, health)));
}

function setUpTheme() {
  const button = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (document.documentElement.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark";
  const label = () => show(button, isDark() ? "Light theme" : "Dark theme");
  button.onclick = () => {
    document.documentElement.dataset.theme = isDark() ? "light" : "dark";
    label();
  };
  system.onchange = label;
  label();
}

function setUpViews() {
  const search = byId("search"), panel = byId("detail");
  let matches = entries, picked;
  const treemap = makeTreemap(byId("map"), pick);
  const list = makeList({ head: byId("head"), body: byId("rows"), scroller: byId("scroller") }, pick, () => panel.focus());

  function pick(entry) {
    picked = entry;
    list.pick(entry);
    treemap.mark(matches, entry);
    show(panel, entry ? detail(entry) : el("p", { class: "muted" }, entries.length ? "No table matches." : "No table was found."));
  }

  function filter() {
    const terms = search.value.toLowerCase().split(/\s+/);
    matches = entries.filter((entry) => terms.every((term) => entry.words.includes(term)));
    list.filter(matches);
    show(byId("count"), matches.length < entries.length ? `${count(matches.length)} of ${count(entries.length)}` : count(entries.length));
    pick(matches.includes(picked) ? picked : list.first());
  }

  function drawMap() {
    treemap.draw(byId("area").value);
    treemap.mark(matches, picked);
  }

  search.oninput = filter;
  search.onkeydown = (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    list.focus();
  };
  // In a narrow window the panel lies below the list, out of sight.
  byId("map").onclick = byId("rows").onclick = () => {
    if (panel.offsetLeft < byId("map").offsetLeft) panel.scrollIntoView();
  };
  panel.onkeydown = (event) => {
    if (event.key === "Escape") list.focus();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.select();
  });
  byId("area").onchange = drawMap;
  new ResizeObserver(drawMap).observe(byId("map"));
  filter();
}

showHeader();
showNotices();
showTotals();
setUpTheme();
setUpViews();
