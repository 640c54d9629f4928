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
export function setValue(input: HTMLInputElement, value: string): void {
  if (!input.matches(":focus")) input.value = value;
}

/** A message whose further lines, which point into a formula, keep their columns. */
export function setMessage(element: HTMLElement, message: string): void {
  const [text = "", ...pointer] = message.split("\n");
  if (element.textContent === text + pointer.join("\n")) return;
  element.replaceChildren(text, ...(pointer.length > 0 ? [make("samp", {}, pointer.join("\n"))] : []));
}

/** Leaves equal text alone, so that a screen reader does not read it again. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function download(name: string, ...content: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(content));
  make("a", { href, download: name }).click();
  // Some browsers read the blob only once the reader has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
