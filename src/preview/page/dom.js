// DOM helpers. They build elements only from text nodes, so no text of a game can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {...(Node | string)} children
 */
export function createElement(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 */
export function getElement(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new TypeError(`the page has no ${type.name} with id "${id}"`);
}

/**
 * Skips an unchanged `text`, so that the browser does not lay out every caption again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [plural]
 */
export function formatCount(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/**
 * The children of `parent`. A component is reused while its key stays, which preserves focus and images.
 * @template {{element: HTMLElement, dispose?: () => void}} Component
 */
export class KeyedList {
  /** @type {Map<string, Component>} */
  components = new Map();

  /**
   * @param {HTMLElement} parent
   * @param {() => Component} createComponent
   */
  constructor(parent, createComponent) {
    this.parent = parent;
    this.createComponent = createComponent;
  }

  /**
   * @template Item
   * @param {Item[]} items
   * @param {(item: Item, index: number) => string} getKey
   * @param {(component: Component, item: Item) => void} updateComponent
   */
  renderItems(items, getKey, updateComponent) {
    const unusedComponents = this.components;
    this.components = new Map();
    items.forEach((item, index) => {
      const key = getKey(item, index);
      const component = unusedComponents.get(key) ?? this.createComponent();
      unusedComponents.delete(key);
      this.components.set(key, component);
      updateComponent(component, item);
    });
    for (const component of unusedComponents.values()) {
      component.dispose?.();
      component.element.remove();
    }
    // Moving an element removes its focus, so only those that are out of order are moved.
    let nextNode = this.parent.firstChild;
    for (const { element } of this.components.values()) {
      if (element === nextNode) nextNode = nextNode.nextSibling;
      else this.parent.insertBefore(element, nextNode);
    }
  }

  dispose() {
    for (const component of this.components.values()) component.dispose?.();
  }
}
