// Fits move and points stay. So a fit is drawn on a clear sheet over its chart, whose points are
// the dear part, and which is then drawn again only if they change.

function drawSheet(figure, name, traces) {
  const under = figure.children[1];
  const sheet = figure.querySelector(`.${name}`) ?? (traces.length && child(figure, "div", `fs-sheet ${name}`));
  if (!sheet) return;
  sheet.setAttribute("aria-hidden", "true");
  sheet.style.top = `${under.offsetTop}px`;
  const { width, height, _size: { l, r, t, b }, xaxis, yaxis } = under._fullLayout;
  const hidden = ({ type, range }) => ({ type, range: [...range], visible: false });
  const layout = {
    width, height, margin: { l, r, t, b }, xaxis: hidden(xaxis), yaxis: hidden(yaxis), showlegend: false,
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
  };
  return react(sheet, traces, layout, { staticPlot: true });
}

function drawLayered(figure, chart, height) {
  const isFit = (trace) => trace.meta === "fit";
  const keyOnly = ({ name, showlegend, line = {}, marker = {}, mode = "lines" }) =>
    ({ type: "scatter", x: [null], y: [null], name, line, marker, showlegend, mode });
  const fits = chart.data.filter(isFit);
  const data = chart.data.map((trace) => (isFit(trace) ? keyOnly(trace) : trace));
  const drawn = [drawChart(figure, { ...chart, data }, height), drawSheet(figure, "fs-fit", structuredClone(fits))];

  // A sheet cannot be pointed at, so the chart gets an unseen copy of the curves once a pointer comes.
  const plot = figure.children[1];
  const copies = fits.filter((trace) => trace.hoverinfo !== "skip").map((trace) => ({ ...trace, opacity: 0, showlegend: false }));
  plot.onpointerover = plot.onpointermove = !copies.length ? null : () => {
    plot.onpointerover = plot.onpointermove = null;
    react(plot, [...plot.data.filter((trace) => !isFit(trace)), ...copies], plot.layout);
  };
  return Promise.all(drawn);
}
