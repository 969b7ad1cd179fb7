// The viewport scrolls by itself, which gives touch and wheel for free. This adds dragging, zoom, folding and keys.
const viewport = document.getElementById("viewport");
const canvas = document.getElementById("canvas");
const details = document.getElementById("details");
const nodes = [...canvas.querySelectorAll(".node")];
const ZOOM_STEP = 1.25;
const SMALLEST = 0.05;
const SMALLEST_READABLE = 0.75;
const LARGEST = 2.5;
const MOST_SHOWN_AT_FIRST = 40;
let zoom = 1;
let selected = nodes[0];

const parentOf = (node) => node.closest("ul").closest("li")?.firstElementChild;
const firstChildOf = (node) => node.nextElementSibling?.querySelector(".node");
const isFolded = (node) => node.getAttribute("aria-expanded") === "false";

function setFolded(node, folded) {
  if (node.hasAttribute("aria-expanded")) node.setAttribute("aria-expanded", !folded);
}

function select(node) {
  selected.removeAttribute("aria-selected");
  selected.tabIndex = -1;
  selected = node;
  node.setAttribute("aria-selected", true);
  node.tabIndex = 0;
  details.replaceChildren(document.getElementById(node.id.replace("node", "details")).content.cloneNode(true));
  details.scrollTop = 0;
}

function goTo(node) {
  if (!node) return;
  for (let above = parentOf(node); above; above = parentOf(above)) setFolded(above, false);
  select(node);
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// The point (x, y) of the viewport stays where it is.
function zoomTo(wanted, x = 0, y = 0) {
  const factor = Math.min(Math.max(wanted, SMALLEST), LARGEST) / zoom;
  const left = (viewport.scrollLeft + x) * factor - x;
  const top = (viewport.scrollTop + y) * factor - y;
  zoom *= factor;
  canvas.style.setProperty("--zoom", zoom);
  viewport.scrollTo(left, top);
}

function fitting(side, room) {
  return (zoom * (room - 2)) / canvas.getBoundingClientRect()[side];
}

function fit() {
  const tallest = parseFloat(getComputedStyle(viewport).maxHeight);
  // Borders and lines of text keep to whole pixels, so the tree does not shrink quite in proportion.
  for (let pass = 0; pass < 3; pass++) {
    zoomTo(Math.min(1, fitting("width", viewport.clientWidth), fitting("height", tallest * 0.95)));
  }
}

const tools = {
  "zoom-in": () => zoomTo(zoom * ZOOM_STEP),
  "zoom-out": () => zoomTo(zoom / ZOOM_STEP),
  "zoom-fit": fit,
  "unfold-all": () => nodes.forEach((node) => setFolded(node, false)),
  "fold-all": () => {
    nodes.forEach((node, at) => setFolded(node, at > 0));
    if (!selected.offsetParent) select(nodes[0]);
  },
};
for (const [id, action] of Object.entries(tools)) document.getElementById(id).addEventListener("click", action);

function step(by) {
  const shown = nodes.filter((node) => node.offsetParent);
  goTo(shown[shown.indexOf(selected) + by]);
}

const keys = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  ArrowRight: () => goTo(firstChildOf(selected)),
  ArrowLeft: () => goTo(parentOf(selected)),
  Home: () => goTo(nodes[0]),
  End: () => goTo(nodes.findLast((node) => node.offsetParent)),
  Enter: () => setFolded(selected, !isFolded(selected)),
  " ": () => keys.Enter(),
  "+": tools["zoom-in"],
  "=": tools["zoom-in"],
  "-": tools["zoom-out"],
  0: fit,
};
canvas.addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});

let drag = null;
let hasDragged = false;
viewport.addEventListener("pointerdown", (event) => {
  hasDragged = false;
  const onScrollbar =
    event.target === viewport && (event.offsetX >= viewport.clientWidth || event.offsetY >= viewport.clientHeight);
  if (event.pointerType !== "mouse" || event.button !== 0 || onScrollbar) return;
  drag = { x: event.clientX, y: event.clientY, left: viewport.scrollLeft, top: viewport.scrollTop };
});
window.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
  hasDragged ||= Math.hypot(across, down) > 4;
  if (hasDragged) viewport.scrollTo(drag.left - across, drag.top - down);
});
window.addEventListener("pointerup", () => (drag = null));

canvas.addEventListener("click", (event) => {
  const node = event.target.closest(".node");
  if (!node || hasDragged) return;
  if (event.target.matches(".fold")) setFolded(node, !isFolded(node));
  goTo(node);
});

// A pinch on a touchpad arrives as the wheel with Ctrl.
viewport.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const box = viewport.getBoundingClientRect();
    zoomTo(zoom * Math.exp(-event.deltaY / 400), event.clientX - box.left, event.clientY - box.top);
  },
  { passive: false },
);

document.getElementById("segments").addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  document.getElementById("tree").scrollIntoView();
  goTo(document.getElementById(link.hash.slice(1)));
});

// A large tree opens on its top levels, which would otherwise lie screens apart.
if (nodes.length > MOST_SHOWN_AT_FIRST) nodes.forEach((node) => setFolded(node, node.getAttribute("aria-level") > 2));
select(nodes[0]);
zoomTo(Math.min(1, Math.max(SMALLEST_READABLE, fitting("width", viewport.clientWidth))));
