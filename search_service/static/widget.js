// A search box for another site: <script src="https://search.example.org/widget.js" async></script>
// Results open in a frame that Zhuwang serves, so crawled text never enters the host page, and CORS is not needed.
(() => {
  const script = document.currentScript;
  const { site, target, placeholder, lang = document.documentElement.lang || navigator.language } = script.dataset;
  const chinese = lang.toLowerCase().startsWith("zh");
  const words = chinese
    ? { search: "搜索", results: "搜索结果", close: "关闭" }
    : { search: "Search", results: "Search results", close: "Close" };

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const box = element("input", {
    type: "search",
    name: "q",
    placeholder: placeholder ?? words.search,
    ariaLabel: words.search,
    part: "input",
  });
  const form = element("form", { role: "search" }, box, element("button", { part: "button" }, words.search));
  const close = element("button", { type: "button", onclick: () => dialog.close() }, words.close);
  const dialog = element("dialog", { ariaLabel: words.results });
  let frame;

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const query = new URLSearchParams({ q: box.value, hl: chinese ? "zh" : "en", ...(site && { site }) });
    frame = element("iframe", { title: words.results, src: new URL(`embed?${query}`, script.src) });
    frame.addEventListener("load", () => frame.focus());
    dialog.replaceChildren(close, frame);
    dialog.showModal();
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.isComposing || event.keyCode === 229)) event.preventDefault();
  });
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  addEventListener("message", (event) => {
    if (event.source === frame?.contentWindow && event.data === "zhuwang:close") dialog.close();
  });

  const styles = new CSSStyleSheet(); // unlike <style>, allowed under the host page's content security policy
  styles.replaceSync(`
    :host { display: inline-block; max-width: 100% }
    form { display: flex; gap: .4em }
    input, button { font: inherit; padding: .4em .8em; border: 1px solid #888; border-radius: .5em }
    input { flex: 1; min-width: 0; color: FieldText; background: Field }
    button { cursor: pointer; white-space: nowrap; color: ButtonText; background: ButtonFace }
    dialog { width: min(820px, 96vw); max-width: none; height: 90dvh; padding: 0; border: 0; background: none }
    dialog[open] { display: flex; flex-direction: column; gap: 8px }
    dialog::backdrop { background: #0009 }
    dialog button { align-self: end }
    iframe { flex: 1; width: 100%; border: 0; border-radius: 12px; background: Canvas }`);
  const host = element("div", { className: "zhuwang-search" });
  host.attachShadow({ mode: "open" }).append(form, dialog);
  host.shadowRoot.adoptedStyleSheets = [styles];

  function place() {
    const chosen = target && document.querySelector(target);
    if (chosen) chosen.append(host);
    else if (document.body.contains(script)) script.after(host);
    else document.body.prepend(host);
  }
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", place);
  else place();
})();
