"""Choose a document's segments together, so that it keeps to one author."""
