# topology/coppice. See ../link.mk.
