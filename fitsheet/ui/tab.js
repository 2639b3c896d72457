// Two habits of Streamlit's in the browser's tab that would cost a visitor their place.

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
}

export default function ({ parentElement, setTriggerValue }) {
  if (!window.fitsheetRerun) watch();
  window.fitsheetRerun = setTriggerValue;
  parentElement.innerHTML = "<span data-drawn></span>";
}
