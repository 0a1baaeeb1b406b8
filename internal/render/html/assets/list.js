// Rows are made as they scroll into view, this many at a time.
const ROWS_AT_ONCE = 100;

const collator = new Intl.Collator("en", { numeric: true });
const largestFirst = (key) => ({ order: "descending", compare: (a, b) => (b[key] ?? -Infinity) - (a[key] ?? -Infinity) || 0 });

const columns = [
  {
    title: "Table", order: "ascending", compare: (a, b) => collator.compare(a.name, b.name),
    cell: (e) => [e.name, el("small", {}, e.findings.filter((f) => !f.suppressed).map((f) => f.code).join(", "))],
  },
  { title: "Health", order: "descending", compare: (a, b) => a.rank - b.rank, cell: (e) => badge(e.health) },
  { title: "Files", ...largestFirst("files"), cell: (e) => orUnknown(e.files, count) },
  entries.some((e) => e.growth !== undefined) &&
    { title: "Growth", hint: "Files since the previous run", ...largestFirst("growth"), cell: (e) => e.growth && signed(e.growth) },
  { title: "Size", ...largestFirst("bytes"), cell: (e) => orUnknown(e.bytes, bytes) },
  { title: "Partitions", ...largestFirst("partitions"), cell: partitionsOf },
].filter(Boolean);

function makeList({ head, body, scroller }, onPick, onOpen) {
  let shown = [], picked, sortedBy = columns[1], reversed = false;

  function row(entry) {
    const made = el("tr", { title: entry.table.location }, columns.map((column) => el("td", {}, column.cell(entry))));
    made.onclick = () => onPick(entry);
    return made;
  }

  function extend(length) {
    body.append(...shown.slice(body.rows.length, length).map(row));
  }

  // One row is the list's tab stop; the arrow keys move within it.
  function mark() {
    const index = shown.indexOf(picked);
    for (const old of body.querySelectorAll("[tabindex]")) {
      old.removeAttribute("aria-current");
      old.tabIndex = -1;
    }
    extend(index + 1);
    const stop = body.rows[Math.max(0, index)];
    if (stop) fill(stop, { tabindex: 0, "aria-current": index >= 0 }, []);
    return stop;
  }

  function draw() {
    shown.sort((a, b) => (reversed ? -1 : 1) * sortedBy.compare(a, b) || a.rank - b.rank);
    columns.forEach((column, i) => {
      const ascending = (column.order === "ascending") !== reversed;
      head.cells[i].ariaSort = column === sortedBy ? (ascending ? "ascending" : "descending") : null;
    });
    body.replaceChildren();
    scroller.scrollTop = 0;
    extend(ROWS_AT_ONCE);
    mark();
  }

  show(head, columns.map((column) => {
    const button = el("button", { type: "button", title: column.hint ?? `Sort by ${column.title.toLowerCase()}` }, column.title);
    button.onclick = () => {
      [sortedBy, reversed] = [column, column === sortedBy && !reversed];
      draw();
    };
    return el("th", { scope: "col" }, button);
  }));

  scroller.onscroll = () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) extend(body.rows.length + ROWS_AT_ONCE);
  };
  addEventListener("beforeprint", () => extend(shown.length));

  body.onkeydown = (event) => {
    const at = event.target.sectionRowIndex;
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: shown.length, Enter: at }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    onPick(shown[Math.max(0, Math.min(to, shown.length - 1))]);
    if (event.key === "Enter") onOpen();
    else mark().focus();
  };

  return {
    filter(matches) {
      shown = [...matches];
      draw();
    },
    pick(entry) {
      picked = entry;
      const stop = mark();
      if (!stop) return;
      const hidden = stop.offsetTop < scroller.scrollTop || stop.offsetTop + stop.offsetHeight > scroller.scrollTop + scroller.clientHeight;
      if (hidden) scroller.scrollTop = stop.offsetTop - scroller.clientHeight / 2;
    },
    first: () => shown[0],
    focus: () => mark()?.focus(),
  };
}
