// Streamlit's links open a new tab, which a download does not need.
function stay({ target }) {
  const link = target.closest?.('a[href^="mals/download/"]');
  if (link) Object.assign(link, { target: "", download: "" });
}

export default function () {
  addEventListener("click", stay, true); // the same function is added only once
}
