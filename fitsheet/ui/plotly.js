// Loads Plotly once for the whole tab. The whole of it replaces the flat one when a chart needs 3D.

// Streamlit's own bundle tells where the app is mounted, whatever proxy stands in front of it.
const onThisHost = (path) => new URL(`../../${path}`, document.querySelector('script[src*="static/js/"]').src);

function plotly(paths, solid = false) {
  const load = (path) => new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { onload: resolve, onerror: reject });
    script.src = onThisHost(path);
    document.head.append(script);
  });
  const loads = (window.fitsheetPlotly ??= { flat: load(paths.flat) });
  return solid ? (loads.whole ??= loads.flat.then(() => load(paths.whole))) : loads.flat;
}
