// Asks before deleting, and keeps the part of a page called #live up to date. The console works without this file.
addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Changes only what differs, so that focus, scrolling and a click under way all survive.
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  const sameShell = shown.cloneNode().isEqualNode(fresh.cloneNode());
  if (!sameShell || shown.childNodes.length !== fresh.childNodes.length) return shown.replaceWith(fresh);
  [...fresh.childNodes].forEach((child, index) => update(shown.childNodes[index], child));
}

for (let live; (live = document.querySelector("#live")); ) {
  await new Promise((resolve) => setTimeout(resolve, 1000 * live.dataset.every));
  if (document.hidden) continue;
  try {
    const response = await fetch(location.href);
    if (response.status === 401) location.reload();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#live");
    update(live, fresh);
    document.body.classList.remove("offline");
  } catch {
    document.body.classList.add("offline");
  }
}
