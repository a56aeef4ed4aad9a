"""The four sentiment papers: selection, classifiers, reduction and clustering."""
