// The page works without this script. It unfolds what a link points at, and keeps a live page fresh.

let shown = document.querySelector("main").outerHTML;

function unfold(id) {
  const target = document.getElementById(id);
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}
addEventListener("hashchange", () => unfold(location.hash.slice(1)));
addEventListener("click", (event) => unfold(event.target.closest("a")?.hash.slice(1)));
unfold(location.hash.slice(1));

// Swaps in a newer page, leaving folds, filter and focus as the reader had them.
function show(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const main = fresh.querySelector("main");
  if (main.outerHTML === shown) return;
  shown = main.outerHTML;
  for (const old of document.querySelectorAll("main details[id], main input")) {
    const state = old.matches("input") ? "checked" : "open";
    fresh.getElementById(old.id)?.toggleAttribute(state, old[state]);
  }
  const focused = document.activeElement.closest("main [id]")?.id;
  document.querySelector("main").replaceWith(main);
  const again = document.getElementById(focused);
  (again?.querySelector(":scope > summary") ?? again)?.focus({ preventScroll: true });
}

async function follow(known) {
  let state = "live";
  try {
    if (!document.hidden) {
      const response = await fetch(location.pathname, { headers: { "If-None-Match": known } });
      if (response.ok) {
        show(await response.text());
        known = response.headers.get("ETag");
      } else if (response.status !== 304) {
        state = "out of date";
      }
    }
  } catch {
    state = "disconnected";
  }
  const pulse = document.getElementById("pulse");
  if (pulse.textContent !== state) pulse.textContent = pulse.dataset.state = state;
  setTimeout(follow, 2000, known);
}
if ("live" in document.documentElement.dataset) follow("");
