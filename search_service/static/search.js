// Suggestions, the "/" key and click counting. Every page works without this file.
const root = new URL("..", import.meta.url);
const embedded = document.body.classList.contains("embedded");
const box = document.querySelector("#q");

// Safari ends a composition before it sends the key that ended it, and marks that key only with code 229.
const isComposing = (event) => event.isComposing || event.keyCode === 229;

function suggestWhileTyping(list) {
  let active = -1;
  let typed = "";
  let composing = false;
  let heldKey = false; // the key that is down belongs to the input method
  let pending;

  function choose(index) {
    active = index;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === index));
    if (index < 0) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function show(suggestions) {
    list.replaceChildren(
      ...suggestions.map((text, index) =>
        Object.assign(document.createElement("li"), { id: `suggestion-${index}`, role: "option", textContent: text }),
      ),
    );
    list.hidden = !suggestions.length;
    box.ariaExpanded = !list.hidden;
    choose(-1);
  }

  function close() {
    pending?.abort();
    show([]);
  }

  async function update() {
    typed = box.value;
    if (!typed.trim()) return close();
    pending?.abort();
    pending = new AbortController();
    const url = new URL(`api/suggest?${new URLSearchParams({ q: typed })}`, root);
    const options = { signal: pending.signal, credentials: embedded ? "omit" : "same-origin" };
    try {
      const response = await fetch(url, options);
      show(response.ok ? (await response.json()).suggestions : []);
    } catch {
      // Overtaken by a later keystroke, or offline.
    }
  }

  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false });
  box.setAttribute("aria-controls", list.id);
  box.addEventListener("compositionstart", () => {
    composing = true;
    close(); // the input method shows its candidates in the same place
  });
  box.addEventListener("compositionend", () => {
    composing = false;
    update();
  });
  // Android keyboards compose every Latin word, and their candidates do not cover the list.
  box.addEventListener("input", () => (composing && !matchMedia("(pointer: coarse)").matches) || update());
  box.addEventListener("blur", close);
  box.addEventListener("keydown", (event) => {
    heldKey = event.key === "Enter" && isComposing(event);
    if (heldKey) setTimeout(() => (heldKey = false), 100);
    if (isComposing(event) || list.hidden) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const stops = list.children.length + 1;
      choose(((active + 1 + step + stops) % stops) - 1);
      box.value = list.children[active]?.textContent ?? typed;
      event.preventDefault();
    } else if (event.key === "Escape") {
      box.value = typed;
      close();
      event.preventDefault();
    }
  });
  box.form.addEventListener("submit", (event) => heldKey && event.preventDefault());
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the box
  list.addEventListener("click", (event) => {
    const option = event.target.closest("li");
    if (!option) return;
    box.value = option.textContent;
    box.form.requestSubmit();
  });
}

function countClick(event) {
  const link = event.target.closest("a[data-query]");
  if (!link || event.button > 1) return;
  const click = { q: link.dataset.query, url: link.getAttribute("href") };
  navigator.sendBeacon(new URL("click", root), new URLSearchParams(click));
}

if (box) suggestWhileTyping(document.querySelector("#suggestions"));
addEventListener("click", countClick);
addEventListener("auxclick", countClick);
addEventListener("keydown", (event) => {
  if (event.defaultPrevented || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && embedded) {
    parent.postMessage("zhuwang:close", "*");
  } else if (event.key === "/" && box && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});
