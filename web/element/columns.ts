// The top of a recording, with a picker for each role.

import { excerpt } from "../errors";
import type { Preview } from "../generated/cpu/shnn";
import { EXAMPLE, type Name } from "./attributes";
import { checkbox, field, make, select, setText, setValue, textBox } from "./dom";
import type { Messages } from "./messages";
import type { Actions, Part } from "./part";
import { tablesOf } from "./state/describe";
import type { State } from "./state/state";

const MOST_COLUMNS = 60;
/** No column is chosen by a word in brackets. */
const TYPED = "(typed)";
const ROLES = [
  ["t", "Time", "Choose…"],
  ["q", "Position", "Choose…"],
  ["p", "Momentum or velocity", "Estimate it"],
  ["trial", "Trial", "None"],
] as const;
/** The settings of a table that are typed, each with its label and what it is if left empty. */
const BOXES: [Name, string, string][] = [
  ["rate", "Rows a second", "from the time"],
  ["between", "Times to use", "all, or 2:10"],
  ["h", "Time between snapshots h", "automatic"],
];

/** How each column is chosen: by its name, or by its number where a name would not do. */
function choices({ names }: Preview): string[] {
  const isUsable = (name: string): boolean =>
    !/^\d*$|;/.test(name) && names.indexOf(name) === names.lastIndexOf(name);
  return names.slice(0, MOST_COLUMNS).map((name, index) => (isUsable(name) ? name : `${index + 1}`));
}

function heading({ names }: Preview, index: number): string {
  return excerpt(names[index] ?? "") || `column ${index + 1}`;
}

function createPicker(
  [role, label, none]: (typeof ROLES)[number],
  actions: Actions,
  messages: Messages,
): { element: HTMLElement; alert: HTMLElement; show: (preview: Preview) => void } {
  const typed = textBox("atan2(x, -y), or a; b", "change", (text) => actions.change({ [role]: text }));
  typed.ariaLabel = `${label}: a formula, or several columns with semicolons between them`;
  const picker = select({}, (value) => {
    typed.hidden = value !== TYPED;
    if (typed.hidden) actions.change({ [role]: value || null });
  });

  function show(preview: Preview): void {
    const all = choices(preview);
    const chosen = [preview.roles[role] ?? []]
      .flat()
      .map((choice) => all[Number(choice) - 1] ?? choice)
      .join("; ");
    const option = (value: string, text: string): HTMLElement => make("option", { value }, text);
    const columns = all.map((choice, index) => option(choice, heading(preview, index)));
    picker.replaceChildren(option("", none), ...columns, option(TYPED, "Formula…"));
    picker.value = ["", ...all].includes(chosen) ? chosen : TYPED;
    typed.hidden = picker.value !== TYPED;
    setValue(typed, chosen);
  }

  return {
    element: make("div", {}, field(label, picker), typed),
    alert: messages.slot(role, label, picker),
    show,
  };
}

export function createColumns(actions: Actions, messages: Messages): Part {
  let shown: Preview | undefined;
  const [caption, rows] = [make("caption"), make("tbody")];
  const pickers = ROLES.map((role) => createPicker(role, actions, messages));
  const boxes = BOXES.map(([name, label, placeholder]) => {
    const input = textBox(placeholder, "change", (text) => actions.change({ [name]: text }));
    return { name, input, element: field(label, input), alert: messages.slot(name, label, input) };
  });
  const [angles, anglesLabel] = checkbox("The positions are angles", (isOn) => {
    const names = shown?.roles.q.map((_, index) => `q${index + 1}`) ?? [];
    actions.change({ angles: isOn ? names.join(",") || "q" : null });
  });
  const fields = [...pickers, ...boxes];
  const roles = make(
    "div",
    { class: "roles" },
    ...fields.map(({ element }) => element),
    anglesLabel,
    ...fields.map(({ alert }) => alert),
  );
  const table = make(
    "div",
    { class: "rows", tabindex: "0", role: "group", "aria-label": "The top of the table" },
    make("table", {}, caption, rows),
  );
  const element = make("div", { class: "columns" }, table, roles);

  function update(state: State): void {
    const { options, attributes, preview, hasGivenTables } = state;
    element.hidden = !preview || ((options.controls ?? "full") !== "full" && !hasGivenTables);
    angles.checked = options.angles !== undefined;
    for (const { name, input } of boxes) setValue(input, attributes[name] ?? "");
    const names = tablesOf(state)?.map(({ name }) => name) ?? [];
    const isExample = options.data === EXAMPLE;
    setText(
      caption,
      isExample ? "A simulated video of a pendulum, with friction and noise" : excerpt(names.join(", ")),
    );
    if (!preview || preview === shown) return;
    shown = preview;
    const line = (cells: HTMLElement[]): HTMLElement => make("tr", {}, ...cells.slice(0, MOST_COLUMNS));
    rows.replaceChildren(
      line(choices(preview).map((_, index) => make("th", { scope: "col" }, heading(preview, index)))),
      ...preview.rows.map((cells) => line(cells.map((cell) => make("td", {}, excerpt(cell))))),
    );
    for (const box of boxes) box.element.hidden = preview.is_pairs && box.name !== "h";
    for (const picker of pickers) {
      picker.element.hidden = preview.is_pairs;
      picker.show(preview);
    }
  }

  return { element, update };
}
