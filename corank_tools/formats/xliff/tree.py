"""Changes to a document that leave its layout as it was."""

from lxml import etree

from corank_tools.formats.xml.elements import Element


def add_at(parent: Element, index: int, tag: str) -> Element:
    """A new child, on a line of its own if its siblings are."""
    indent = None if (parent.text or "").strip() else parent.text
    added = etree.SubElement(parent, tag)  # this way it takes its parent's prefix
    if index:
        added.tail, parent[index - 1].tail = parent[index - 1].tail, indent
    else:
        added.tail = indent
    parent.insert(index, added)
    return added


def add_after(sibling: Element, tag: str) -> Element:
    parent = sibling.getparent()
    assert parent is not None
    return add_at(parent, parent.index(sibling) + 1, tag)


def add_like(parent: Element, model: Element) -> Element:
    """A last child with the name and the attributes of `model`, but nothing in it."""
    return etree.SubElement(parent, model.tag, {str(k): str(v) for k, v in model.attrib.items()})


def add_text(element: Element, text: str) -> None:
    if len(element):
        element[-1].tail = (element[-1].tail or "") + text
    else:
        element.text = (element.text or "") + text


def empty(element: Element) -> None:
    element.text = None
    del element[:]
