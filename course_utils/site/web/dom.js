// What every part of the page needs: the address of the site's files, and new elements.

const script = new URL(document.querySelector('script[src*="_course/page.js"]').src)
export const siteRoot = new URL('..', script)
export const asset = name => new URL(name + script.search, script)

// Strings among the children become text, never markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

export const button = (text, onclick, className = '') =>
  element('button', { type: 'button', onclick, className }, text)

export const paperAddress = name => new URL(`paper.html?${new URLSearchParams({ name })}`, siteRoot)
