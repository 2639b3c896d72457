// Loads Plotly once for the whole tab.

function plotly(path) {
  // Streamlit's own bundle tells where the app is mounted, whatever proxy stands in front of it.
  const bundle = document.querySelector('script[src*="static/js/"]').src;
  window.fitsheetPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { onload: resolve, onerror: reject });
    script.src = new URL(`../../${path}`, bundle);
    document.head.append(script);
  });
  return window.fitsheetPlotly;
}
