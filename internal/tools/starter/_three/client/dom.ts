/** Returns the page's element that has an id. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
	const found = document.getElementById(id);
	if (!(found instanceof type)) throw new Error(`the page has no ${type.name} with the id ${id}`);
	return found;
}

/** Reports whether a key went to a text field, and so is not the game's. */
export function isTyping(event: KeyboardEvent): boolean {
	return event.target instanceof HTMLInputElement && event.target.type === "text";
}
