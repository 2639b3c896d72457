// Draws Chart records with Plotly, on lasting elements, in the colours of the page around them.

function template(element) {
  const ink = getComputedStyle(element).color;
  const faint = "rgba(133,139,150,0.2)";
  const axis = {
    gridcolor: faint, linecolor: faint, zeroline: false, zerolinecolor: "rgba(133,139,150,0.7)",
    automargin: true, ticks: "", exponentformat: "B", minexponent: 5, minorloglabels: "complete",
    title: { standoff: 6, font: { size: 12 } }, tickfont: { size: 11 },
  };
  const wall = { gridcolor: "rgba(133,139,150,0.6)", showbackground: false, tickfont: { size: 10 }, nticks: 5 };
  return {
    layout: {
      font: { color: ink, family: getComputedStyle(element).fontFamily, size: 12 },
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 8, r: 10, t: 6, b: 8 }, xaxis: axis, yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", font: { size: 11 }, traceorder: "normal", itemwidth: 30, itemclick: false, itemdoubleclick: false },
      hovermode: "closest", hoverlabel: { namelength: -1 },
    },
  };
}

function child(parent, tag, className) {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  return element;
}

// A plot stays with the copy of Plotly that first drew it, though the page may load a fuller one.
const react = (plot, ...given) => (plot.library ??= Plotly).react(plot, ...given);
const purge = (plot) => plot.library?.purge(plot);

function makeFigures(row, count) {
  while (row.children.length > count) {
    purge(row.lastChild.children[1]);
    row.lastChild.remove();
  }
  while (row.children.length < count) {
    const figure = child(row, "figure", "fs-figure");
    child(figure, "div", "fs-title");
    child(figure, "div", "fs-plot").setAttribute("role", "img");
    child(figure, "figcaption", "fs-caption");
    const look = { type: "button", textContent: "Save picture", onclick: () => savePicture(figure) };
    Object.assign(child(figure, "button", "fs-save"), look);
  }
  return row.children;
}

// Dark on white whatever the page's theme, with its title and with the fits that are drawn over it.
async function savePicture(figure) {
  const [title, plot] = figure.children;
  const over = [...figure.querySelectorAll(".fs-sheet")].flatMap((sheet) => sheet.data ?? []);
  const data = [...plot.data, ...over.map((trace) => ({ ...trace, showlegend: false }))];
  const layout = structuredClone(plot.layout);
  const text = title.textContent.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("%{", "&#37;{");
  Object.assign(layout, { paper_bgcolor: "#fff", font: { color: "#22262e" } });
  layout.title = { text, x: 0.01, y: 0.97, xanchor: "left", yanchor: "top", font: { size: 15, weight: 600 } };
  layout.margin = { ...layout.margin, t: (text ? 40 : 10) + (plot._fullLayout.showlegend ? 30 : 0) };
  const size = { width: Math.max(plot.clientWidth, 640), height: Math.max(plot.clientHeight + 60, 400) };
  const href = await Plotly.toImage({ data: structuredClone(data), layout }, { format: "png", scale: 2, ...size });
  const name = title.textContent.replace(/[^\p{L}\p{N} .-]/gu, "").trim().slice(0, 60) || "Chart";
  Object.assign(document.createElement("a"), { href, download: `${name}.png` }).click();
}

function drawCharts(row, charts, height, draw = drawChart) {
  const figures = makeFigures(row, charts.length);
  return Promise.all(charts.map((chart, position) => draw(figures[position], chart, height)));
}

function drawChart(figure, chart, height) {
  const [title, plot, caption] = figure.children;
  title.textContent = chart.title;
  caption.textContent = chart.caption;
  plot.setAttribute("aria-label", chart.alt);
  plot.style.height = `${height}px`;
  const frame = { template: template(figure), height, width: plot.clientWidth || undefined };
  const look = JSON.stringify([chart.data, chart.layout, frame]);
  if (look === figure.look) return; // a control often changes only one chart of a row
  figure.look = look;
  // Dragging scrolls the page, as a finger expects; only the bowl is there to be turned.
  const layout = { dragmode: chart.layout.scene ? "turntable" : false, ...structuredClone(chart.layout) };
  return react(plot, structuredClone(chart.data), { ...layout, ...frame }, { displayModeBar: false });
}
