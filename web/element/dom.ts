type Child = Node | string;

/** Makes an element. Strings become text nodes, so nothing is ever parsed as HTML. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(label: string, press: () => void, className = ""): HTMLButtonElement {
  const element = make("button", { type: "button", class: className }, label);
  element.addEventListener("click", press);
  return element;
}

export function select(labels: Record<string, string>, choose: (value: string) => void): HTMLSelectElement {
  const element = make(
    "select",
    {},
    ...Object.entries(labels).map(([value, label]) => make("option", { value }, label)),
  );
  element.addEventListener("change", () => choose(element.value));
  return element;
}

export function field(label: Child, control: HTMLElement): HTMLLabelElement {
  return make("label", { class: "field" }, make("span", {}, label), control);
}

export function checkbox(label: string, toggled: (isOn: boolean) => void): [HTMLInputElement, HTMLElement] {
  const input = make("input", { type: "checkbox" });
  input.addEventListener("change", () => toggled(input.checked));
  return [input, make("label", { class: "check" }, input, label)];
}

/** `typed` gets the text at each such event, or `null` if there is none. */
export function textBox(
  placeholder: string,
  event: "input" | "change",
  typed: (text: string | null) => void,
): HTMLInputElement {
  const input = make("input", { type: "text", placeholder, spellcheck: "false", autocapitalize: "off" });
  input.addEventListener(event, () => typed(input.value.trim() || null));
  return input;
}

/** What the reader is typing is theirs. */
export function setValue(input: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  if (!input.matches(":focus")) input.value = value;
}

/** Leaves equal text alone, so that a screen reader does not read it again. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows a list of sentences. Equal ones are left alone. */
export function setItems(list: HTMLElement, items: string[]): void {
  list.hidden = items.length === 0;
  if (list.textContent !== items.map((item) => `${item} `).join(""))
    list.replaceChildren(...items.map((item) => make("li", {}, `${item} `)));
}

/** A button that copies what `choose` selects. It says "Copied" until that text changes, or the focus moves. */
export function copyButton(choose: () => void): {
  element: HTMLButtonElement;
  follow: (text: string) => void;
} {
  let offered = "";
  const element = button("Copy", () => {
    choose();
    // Unlike the clipboard API, this also works over plain HTTP and in frames.
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    const isCopied = document.execCommand("copy");
    // Where it is refused, the text stays selected for the reader's own keys.
    if (isCopied) element.focus();
    setText(element, isCopied ? "Copied" : "Press Ctrl+C");
  });
  element.addEventListener("blur", () => setText(element, "Copy"));
  function follow(text: string): void {
    if (text !== offered) setText(element, "Copy");
    offered = text;
  }
  return { element, follow };
}

export function download(name: string, ...content: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(content));
  make("a", { href, download: name }).click();
  // Some browsers read the blob only once the reader has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
