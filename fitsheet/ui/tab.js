// Habits of Streamlit's in the browser's tab that would cost a visitor their place or their way.

function watch() {
  // After a break it goes on showing the old page, though the session may be a new one.
  const name = "data-test-connection-state";
  const app = document.querySelector(`[${name}]`);
  new MutationObserver(() => app.getAttribute(name) === "CONNECTED" && window.fitsheetRerun("back", Date.now()))
    .observe(app, { attributeFilter: [name] });

  // It makes each change of the address a step for Back, which would undo nothing.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname
      ? history.replaceState(history.state, title, url)
      : push(state, title, url);

  // On a narrow screen its menu covers the page, and may stay open after a page is chosen.
  document.addEventListener("click", ({ target }) => {
    if (matchMedia("(max-width: 767px)").matches && target.closest('[data-testid="stSidebar"] a'))
      setTimeout(() => document.querySelector('[data-testid="stSidebar"][data-collapsed="false"] [data-testid="stSidebarCollapseButton"] button')?.click(), 100);
  });

  // It gives screen readers a label's Markdown, with the backslashes that keep users' words literal.
  const unescape = () => document.querySelectorAll("[aria-label]:not(.fs-plot, .fs-matters *)").forEach((control) => {
    const heard = control.ariaLabel.replace(/\\([!-/:-@[-`{-~])|\u2060/g, "$1");
    if (heard !== control.ariaLabel) control.ariaLabel = heard;
  });
  let due;
  new MutationObserver(() => (due ??= setTimeout(() => ((due = null), unescape()), 150)))
    .observe(document.body, { childList: true, subtree: true });
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!window.fitsheetRerun) watch();
  // Now, while the visitor chooses a file or the server works out the first chart.
  plotly(data.plotly).then(() => data.soon.forEach((path) => import(onThisHost(path)).catch(() => {})));
  window.fitsheetRerun = setTriggerValue;
  parentElement.innerHTML = "<span data-drawn></span>";
}
