// Conveniences on top of pages that work without them.

const CARD = ".card, .brief";
const all = (selector) => [...document.querySelectorAll(selector)];

function remember(name, value) {
  document.cookie = `backstory_${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}

function toast(content) {
  document.querySelector(".toast").replaceChildren(content);
}

function complain(message) {
  const button = Object.assign(document.createElement("button"), { textContent: message });
  button.addEventListener("click", () => button.remove());
  toast(button);
}

function send(form, button, headers = {}) {
  return fetch(form.getAttribute("action"), { method: "POST", body: new FormData(form, button), headers });
}

// A picture that its publisher no longer serves leaves no hole.
function dropBrokenPictures() {
  all("img.picture").filter((image) => image.complete && !image.naturalWidth).forEach((image) => image.remove());
}

// Saving, "more" and "less" take effect without leaving one's place in a list.
async function mark(form, button) {
  try {
    const state = await (await send(form, button, { Accept: "application/json" })).json();
    for (const each of form.querySelectorAll("button[name]")) {
      each.setAttribute("aria-pressed", state[each.name]);
      each.value = state[each.name] ? "off" : "on";
    }
    form.closest(".card")?.classList.toggle("read", state.read);
  } catch {
    complain("That was not saved. Reload the page and try again.");
  }
}

// A page that waits for the pipeline fills in as the work is done. An article's page also hurries its labels.
async function fillIn(pause = 500) {
  const waiting = document.querySelector("[data-waiting]");
  if (!waiting) return;
  const form = waiting.querySelector("form[data-hurry]");
  const response = await (form ? send(form) : fetch(location.href)).catch(() => null);
  if (response?.ok) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (fresh.querySelector("[data-waiting]")?.dataset.waiting !== waiting.dataset.waiting) {
      document.querySelector("main").replaceWith(fresh);
    }
  }
  setTimeout(fillIn, pause, Math.min(pause * 1.5, 10_000));
}

async function announceArrivals() {
  const link = document.querySelector("template[data-arrivals]");
  if (!link || document.hidden) return;
  const reply = await fetch(link.dataset.arrivals).then((response) => response.json()).catch(() => ({}));
  if (!reply.count) return;
  const button = link.content.firstElementChild.cloneNode();
  button.textContent = reply.message;
  toast(button);
}

function move(step) {
  const cards = all(CARD);
  let index = cards.indexOf(document.activeElement.closest(CARD));
  index = index < 0 ? cards.findIndex((card) => card.getBoundingClientRect().bottom > 0) : index + step;
  cards[index]?.focus();
}

const chosen = () => document.activeElement.closest(CARD) ?? document.querySelector("#article");
const shortcuts = {
  j: () => move(1),
  k: () => move(-1),
  o: () => chosen()?.querySelector("a[data-open]")?.click(),
  s: () => chosen()?.querySelector("button[name=saved]")?.click(),
  m: () => chosen()?.querySelector("button[name=read]")?.click(),
  "/": () => all("input[type=search]").at(-1)?.select(),
  "?": () => document.querySelector("#shortcuts").showModal(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select, dialog")) return;
  if (!Object.hasOwn(shortcuts, event.key)) return;
  event.preventDefault();
  shortcuts[event.key]();
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
    event.preventDefault();
  } else if (form.matches(".actions")) {
    event.preventDefault();
    mark(form, button);
  } else if (button?.matches("[data-slow]")) {
    button.classList.add("working");
  }
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-shortcuts]")) shortcuts["?"]();
  if (target.matches("[data-switch-theme]")) {
    const root = document.documentElement;
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    remember("theme", (root.dataset.theme = dark ? "light" : "dark"));
  }
});

document.addEventListener("error", dropBrokenPictures, true);
document.addEventListener("visibilitychange", announceArrivals);
addEventListener("pageshow", () => all("button.working").forEach((button) => button.classList.remove("working")));
setInterval(announceArrivals, 60_000);

all("[data-needs-script]").forEach((element) => (element.hidden = false));
all(".menu [aria-current]").forEach((link) => (link.parentElement.scrollLeft = link.offsetLeft - innerWidth / 3));
remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
dropBrokenPictures();
fillIn();
