// A game's words only ever become text nodes, so that none can be taken for markup.

export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
	const found = document.getElementById(id);
	if (!(found instanceof type)) {
		throw new Error(`the page has no ${id}`);
	}
	return found;
}

export const text = (id: string) => byId(id, HTMLElement);
export const input = (id: string) => byId(id, HTMLInputElement);
export const select = (id: string) => byId(id, HTMLSelectElement);
export const canvas = (id: string) => byId(id, HTMLCanvasElement);

export function onClick(id: string, listener: () => void): void {
	byId(id, HTMLButtonElement).addEventListener("click", listener);
}

export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]) {
	const made = document.createElement(tag);
	made.className = className;
	made.append(...children);
	return made;
}

export function row(...cells: (Node | string)[]): HTMLTableRowElement {
	return element("tr", "", ...cells.map((cell) => element("td", "", cell)));
}

export interface Choice {
	value: string;
	label: string;
}

/** Fills a list, and leaves it alone if it is the same, so that playing does not disturb someone who is choosing. */
export function offer(list: HTMLSelectElement, choices: Choice[], chosen: string): void {
	const same = (choice: Choice, i: number) => list.options[i]?.value === choice.value && list.options[i]?.textContent === choice.label;
	if (choices.length !== list.length || !choices.every(same)) {
		list.replaceChildren(...choices.map((choice) => new Option(choice.label, choice.value)));
	}
	if (list.value !== chosen) {
		list.value = chosen;
	}
}

export function short(n: number): string {
	return String(Number(n.toPrecision(5)));
}
