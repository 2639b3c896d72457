// The chart component: draws on lasting elements, and plays descent's frames.

const FILM_SECONDS = 5;
const SLOWEST_FRAME = 55; // milliseconds, so that a short film still paints over 15 frames a second
const LONGEST_EVEN_SCALE = 300; // steps
const views = new WeakMap();

function unpack({ dtype, bdata }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new (dtype === "i2" ? Int16Array : Float64Array)(bytes.buffer);
}

class View {
  closed = false;

  constructor(parent) {
    this.root = child(parent, "div", "fs-charts");
    this.row = child(this.root, "div", "fs-row");
    this.resizes = new ResizeObserver(() => this.charts && this.row.clientWidth !== this.width && this.draw());
    this.resizes.observe(this.row);
  }

  async show({ figure, height, plotly: paths, run }) {
    this.row.style.minHeight = `${height}px`;
    this.latest = figure;
    const shown = JSON.parse(figure);
    await plotly(paths, shown.charts.some((chart) => chart.layout.scene));
    // What lies below the window waits a moment, so that what is in view is painted first.
    if (this.row.getBoundingClientRect().top > innerHeight) await new Promise((go) => setTimeout(go, 100));
    if (this.closed || this.latest !== figure) return;
    const look = [figure, height, getComputedStyle(this.row).color].join();
    if (look === this.look && run === this.run) return;
    Object.assign(this, shown, { height, look });
    if (this.film) this.load(run);
    this.run = run;
    await this.draw();
    this.root.dataset.drawn = Number(this.root.dataset.drawn ?? 0) + 1;
  }

  draw() {
    this.width = this.row.clientWidth;
    if (!this.film) return drawCharts(this.row, this.charts, this.height, drawLayered);
    drawLayered(makeFigures(this.row, 2)[0], this.charts[0], this.height);
    return this.paint();
  }

  load(run) {
    if (!this.buttons) this.addControls();
    this.values = unpack(this.film.values);
    this.costs = this.charts[1].data.map(({ x, y }) => ({ x: unpack(x), y: unpack(y) }));
    if (run !== this.run) {
      const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
      Object.assign(this, { epoch: still ? Infinity : 0, playing: !still });
    }
    this.schedule();
  }

  addControls() {
    const bar = child(this.root, "div", "fs-player");
    const actions = {
      Pause: () => (this.ended ? this.go(0, true) : this.go(this.epoch, !this.playing)),
      Step: () => this.go(this.nextEpoch, false),
      Restart: () => this.go(0, true),
      "Skip to end": () => this.go(Infinity, false),
    };
    this.buttons = Object.entries(actions).map(([textContent, onclick]) =>
      Object.assign(child(bar, "button", ""), { textContent, onclick, type: "button" }));
    this.readout = child(bar, "span", "fs-readout");
  }

  // The place in the film is an epoch, so it holds while more steps arrive from the server.
  get frame() { return this.film.epochs.findLastIndex((epoch) => epoch <= this.epoch); }
  get ended() { return this.film.finished && this.frame === this.film.epochs.length - 1; }
  get nextEpoch() { return this.film.epochs[this.frame + 1] ?? this.epoch; }

  go(epoch, playing) {
    Object.assign(this, { epoch, playing });
    this.schedule();
    this.paint();
  }

  schedule() {
    clearTimeout(this.timer);
    if (!this.playing || this.ended) return;
    const pace = Math.min(SLOWEST_FRAME, (1000 * FILM_SECONDS) / this.film.epochs.length);
    this.timer = setTimeout(() => this.go(this.nextEpoch, true), pace);
  }

  get costChart() {
    const { epochs, cuts } = this.film;
    const cost = this.charts[1];
    const reached = Math.max(epochs[this.frame], Math.min(20, epochs.at(-1)), 1);
    // A long run does its falling in the first few steps, which an even scale would crush.
    const even = reached <= LONGEST_EVEN_SCALE;
    const data = cost.data.map((trace, side) => {
      const shown = (all) => all.slice(even ? 0 : 1, cuts[this.frame]); // a log scale has no step 0
      return { ...trace, x: shown(this.costs[side].x), y: shown(this.costs[side].y) };
    });
    const xaxis = even
      ? { ...cost.layout.xaxis, range: [0, reached] }
      : { title: { text: `${this.film.word} (log scale)` }, type: "log", dtick: 1, range: [0, Math.log10(reached)] };
    return { ...cost, data, layout: { ...cost.layout, xaxis } };
  }

  get movingTraces() {
    const { epochs, traces, centre, unit } = this.film;
    const size = this.values.length / epochs.length / traces.length;
    const side = Math.sqrt(size);
    return traces.map((trace, layer) => {
      const start = (this.frame * traces.length + layer) * size;
      const flat = Array.from(this.values.subarray(start, start + size), (step) => centre + unit * step);
      if (!trace.z) return { ...trace, y: flat };
      return { ...trace, z: Array.from({ length: side }, (_, row) => flat.slice(row * side, (row + 1) * side)) };
    });
  }

  paint() {
    const [fit, cost] = this.row.children;
    this.report();
    return Promise.all([drawSheet(fit, "fs-descent", this.movingTraces), drawChart(cost, this.costChart, this.height)]);
  }

  report() {
    const { frame, ended } = this;
    const epoch = this.film.epochs[frame];
    Object.assign(this.root.dataset, { epoch, state: ended ? "ended" : this.playing ? "playing" : "paused" });
    this.buttons[0].textContent = ended ? "Replay" : this.playing ? "Pause" : "Resume";
    // Late in a long run not every step is kept, and the button says how many it moves.
    const stride = this.playing || ended ? 1 : Math.round(this.nextEpoch - epoch);
    this.buttons[1].textContent = stride > 1 ? `${stride.toLocaleString("en")} ${this.film.word.toLowerCase()}s` : "Step";
    for (const button of [this.buttons[1], this.buttons[3]]) button.setAttribute("aria-disabled", ended);
    const cost = this.costs[0].y[this.film.cuts[frame] - 1].toLocaleString("en", { maximumSignificantDigits: 4 });
    const progress = `${this.film.word} ${epoch.toLocaleString("en")}: training cost ${cost}`;
    this.readout.textContent = ended ? this.outcome : progress;
  }

  close() {
    this.closed = true;
    clearTimeout(this.timer);
    this.resizes.disconnect();
    this.row.querySelectorAll(".js-plotly-plot").forEach(purge);
    this.root.remove();
  }
}

export default function ({ data, parentElement }) {
  if (views.get(parentElement)?.closed !== false) views.set(parentElement, new View(parentElement));
  const view = views.get(parentElement);
  view.show(data);
  return () => view.close();
}
