// Draws with Plotly.react, so that a live update neither flickers nor loses the zoom.
let loading;

function loadPlotly(path) {
  loading ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = path;
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => {
      loading = undefined;
      reject(error);
    };
    document.head.append(script);
  });
  return loading;
}

function mount(parent) {
  const frame = parent.appendChild(document.createElement("div"));
  frame.style.overflow = "auto hidden";
  const plot = frame.appendChild(document.createElement("div"));
  plot.className = "mals-chart";
  plot.setAttribute("role", "figure");
  // An update in the middle of a drag or a click would cancel it.
  plot.addEventListener("pointerdown", () => {
    plot.released = new Promise((resolve) => {
      for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve, 50), { once: true });
    });
  }, { capture: true });
  // Plotly takes the end of a swipe for a click.
  let touched;
  frame.addEventListener("touchstart", ({ touches }) => {
    touched = touches[0].clientX;
    plot.isSwiped = false;
  }, { capture: true, passive: true });
  frame.addEventListener("touchmove", ({ touches }) => {
    plot.isSwiped ||= Math.abs(touches[0].clientX - touched) > 10;
  }, { capture: true, passive: true });
  frame.addEventListener("pointerdown", ({ pointerType }) => (plot.isSwiped &&= pointerType === "touch"), true);

  const cue = parent.appendChild(Object.assign(document.createElement("div"), { className: "mals-more", hidden: true }));
  cue.textContent = "more →";
  parent.style.position = "relative";
  const showCue = () => (cue.hidden = frame.scrollLeft + frame.clientWidth > frame.scrollWidth - 30);
  frame.addEventListener("scroll", showCue);
  plot.resizes = new ResizeObserver(() =>
    inTurn(plot, async (Plotly) => {
      showCue();
      const resized = plot.data && plot.offsetWidth && plot.offsetWidth !== plot._fullLayout.width;
      if (!resized) return;
      await Plotly.relayout(plot, { autosize: true });
      await Plotly.redraw(plot); // or a legend that now has fewer lines stays inside the plot
    }),
  );
  for (const part of [plot, frame]) plot.resizes.observe(part);
  plot.sightings = new IntersectionObserver((entries) => {
    plot.isOutOfSight = !entries.at(-1).isIntersecting;
    plot.update();
  });
  plot.sightings.observe(plot);
  return plot;
}

// Plotly's calls on one chart must not overlap.
function inTurn(plot, action) {
  const run = async () => {
    const Plotly = await loadPlotly(plot.wanted.plotly);
    await plot.released;
    return action(Plotly);
  };
  plot.turn = (plot.turn ?? Promise.resolve()).then(run, run);
}

// For slides and papers: dark on white whatever the theme, at the present zoom.
function saver(Plotly, format) {
  const name = format.toUpperCase();
  const text = `<text x="0" y="15" font-size="13" font-weight="700" font-family="sans-serif">${name}</text>`;
  const click = (plot) => {
    const { data, layout } = JSON.parse(plot.wanted.figure);
    for (const [key, axis] of Object.entries(plot._fullLayout)) {
      if (/^[xy]axis\d*$/.test(key)) layout[key] = { ...layout[key], range: axis.range };
    }
    Object.assign(layout, { paper_bgcolor: "white", plot_bgcolor: "white" });
    layout.font.family = "Helvetica, Arial, sans-serif";
    const size = { width: Math.max(plot.offsetWidth, 720), height: plot.offsetHeight };
    const scale = format === "png" ? 4 : 1;
    return Plotly.downloadImage({ data, layout }, { format, scale, filename: plot.wanted.title, ...size });
  };
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20" fill="#8a8f98">${text}</svg>`;
  return { name, title: `Download as ${name}`, icon: { svg }, click };
}

async function draw(Plotly, plot, data, setTriggerValue) {
  const style = getComputedStyle(plot);
  const ink = style.getPropertyValue("--st-text-color").trim();
  if (plot.shown !== ink + data.figure) {
    plot.shown = ink + data.figure;
    const figure = JSON.parse(data.figure.replaceAll(`color":"${data.ink}"`, `color":"${ink}"`));
    figure.layout.paper_bgcolor = style.getPropertyValue("--st-background-color").trim();
    figure.layout.font.family = style.fontFamily;
    // On a phone a finger scrolls, also through panels that would not fit side by side.
    const axes = Object.entries(figure.layout).filter(([name]) => name.startsWith("xaxis"));
    const panels = new Set(axes.map(([, axis]) => axis.domain?.[0])).size;
    plot.style.minWidth = `${figure.layout.meta?.least_width ?? (panels > 2 ? 180 * panels : 0)}px`;
    if (matchMedia("(pointer: coarse)").matches) figure.layout.dragmode = false;
    // Made once: with other buttons Plotly would draw afresh, and lose the zoom.
    plot.config ??= {
      displaylogo: false,
      modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"], ["svg", "png"].map((format) => saver(Plotly, format))],
    };
    await Plotly.react(plot, figure.data, figure.layout, plot.config);
  }
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points }) => {
    const point = points.find((p) => p.customdata != null);
    if (data.clickable && point && !plot.isSwiped) setTriggerValue("clicked", point.customdata);
  });
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!data.figure) return void loadPlotly(data.plotly);
  const plot = parentElement.querySelector(".mals-chart") ?? mount(parentElement);
  plot.setAttribute("aria-label", data.title);
  plot.style.height = `${data.height}px`;
  plot.wanted = data;
  // An update that a newer one has overtaken is skipped.
  const isDue = () => plot.wanted === data && plot.isConnected && !(data.passing && plot.isOutOfSight);
  plot.update = () => inTurn(plot, (Plotly) => isDue() && draw(Plotly, plot, data, setTriggerValue));
  plot.update();

  // Streamlit also calls this for an update that the next has overtaken, while the chart lives on.
  return () =>
    setTimeout(() => {
      if (plot.isConnected) return;
      for (const observer of [plot.resizes, plot.sightings]) observer.disconnect();
      inTurn(plot, (Plotly) => Plotly.purge(plot));
    });
}
