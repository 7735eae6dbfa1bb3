// Building blocks. Text only ever becomes a text node or an attribute, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | undefined>} attributes A string is the class.
 * @param {...(Content | Content[])} children
 */
export function el(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes))
        if (value)
            element.setAttribute(name, value);
    fill(element, ...children);
    return element;
}

/**
 * Replaces the children.
 * @param {Element} element
 * @param {...(Content | Content[])} children
 */
export function fill(element, ...children) {
    element.textContent = '';
    for (const child of children.flat())
        if (child)
            element.append(child);
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} view @param {number} core @param {Record<string, string | number>} [query] */
export function routeTo(view, core, query = {}) {
    const entries = Object.entries(core ? { core, ...query } : query).map(([key, value]) => [key, String(value)]);
    return `#${view}${entries.length ? `?${new URLSearchParams(entries)}` : ''}`;
}

/**
 * A function's name, which leads to its source.
 * @param {{name: string, address?: number}} row
 * @param {number} core
 */
export function functionLink(row, core) {
    return row.address === undefined ? el('span', 'soft', row.name)
        : el('a', { href: routeTo('source', core, { at: row.address }), title: row.name }, row.name);
}

/** @param {string} title @param {Content} about @param {...(Content | Content[])} children */
export function card(title, about, ...children) {
    return el('section', 'card', el('header', '', el('h2', '', title), about && el('p', '', about)), ...children);
}

/** @param {string} label @param {string} value @param {Content} [detail] */
export function tile(label, value, detail) {
    return el('div', 'card tile', el('span', '', label), el('b', '', value), el('small', '', detail));
}

/**
 * Leaves out those with no value.
 * @param {Fact[]} list
 */
export function facts(list) {
    return el('dl', 'facts', list.filter(([, value]) => value).flatMap(([name, value]) => [el('dt', '', name), el('dd', '', value)]));
}

/** @param {string} label @param {string} title @param {() => void} action */
export function button(label, title, action) {
    const element = el('button', { class: 'button', type: 'button', title }, label);
    element.addEventListener('click', action);
    return element;
}

/** @param {string} label @param {(search: string) => void} changed @param {string} [search] */
export function searchBox(label, changed, search) {
    const input = el('input', { type: 'search', placeholder: label, 'aria-label': label, spellcheck: 'false', value: search });
    input.addEventListener('input', () => changed(input.value));
    return input;
}

/** @param {string[]} labels @param {string} chosen @param {(label: string) => void} changed */
export function choices(labels, chosen, changed) {
    const buttons = labels.map(label => el('button', { type: 'button', 'aria-pressed': String(label === chosen) }, label));
    buttons.forEach((pressed, index) => pressed.addEventListener('click', () => {
        buttons.forEach(other => other.setAttribute('aria-pressed', String(other === pressed)));
        changed(labels[index]);
    }));
    return el('span', { class: 'choices', role: 'group' }, buttons);
}

/** @param {MouseEvent} event @param {string} title @param {Fact[]} list */
export function showTip(event, title, list) {
    const tip = byId('tip'), gap = 14;
    fill(tip, el('strong', '', title), facts(list));
    tip.hidden = false;
    tip.style.left = tip.style.top = '0';
    const { width, height } = tip.getBoundingClientRect();
    /** @type {(at: number, size: number, room: number) => string} */
    const beside = (at, size, room) => `${Math.max(0, at + gap + size < room ? at + gap : at - gap - size)}px`;
    tip.style.left = beside(event.clientX, width, innerWidth);
    tip.style.top = beside(event.clientY, height, innerHeight);
}

export function hideTip() {
    byId('tip').hidden = true;
}

/** @template {HTMLElement} T @param {T} element @param {string} title @param {() => Fact[]} list */
export function withTip(element, title, list) {
    element.addEventListener('mousemove', event => showTip(event, title, list()));
    element.addEventListener('mouseleave', hideTip);
    return element;
}

export const COLOURS = 10;

/**
 * The same name has the same colour everywhere.
 * @param {string} name
 */
export function colourOf(name) {
    let hash = 0;
    for (let i = 0; i < name.length; i++)
        hash = (hash * 33 + name.charCodeAt(i)) % 1000003;
    return hash % COLOURS;
}
