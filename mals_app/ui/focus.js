// A button that is pressed by keyboard may be redrawn, disabled or gone. The focus then goes to
// the button in its place, and not back to the top of the page.
const PATIENCE = 10_000;
const buttons = () => [...document.querySelectorAll(".stButton button")].filter((e) => e.checkVisibility());
let timer;

function keep({ target, detail }) {
  const place = buttons().indexOf(target);
  clearInterval(timer);
  if (detail || place < 0) return; // a pointer's clicks are counted in `detail`
  const [until, page] = [Date.now() + PATIENCE, location.pathname];
  timer = setInterval(() => {
    const active = document.activeElement;
    if (Date.now() > until || location.pathname !== page) return clearInterval(timer);
    if (active !== document.body && !active.disabled) return;
    const now = buttons();
    const nearest = [...now.slice(place), ...now.slice(0, place).reverse()].filter((e) => !e.disabled);
    (nearest.find((e) => e.textContent === target.textContent) ?? nearest[0])?.focus();
  }, 100);
}

export default function () {
  addEventListener("click", keep, true); // the same function is added only once
}
