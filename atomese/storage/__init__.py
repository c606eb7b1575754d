"""Columns, the hash index and the incoming index: the only layer that knows the layout.

`Store` is the interface. It speaks in arrays of int64 ids, with MISSING for no atom, and in type
codes. Call its methods under `reading`, and those that write under `writing`.

============== ==================================================================================
List           `ids`, `stored_ids`, `valued_ids`, `type_counts`
Describe       `types`, `names`, `arities`, `member`, `members`, `counts`, `is_alive`, `values_of`
Look up        `find_nodes`, `find_links`, `incoming`, `incoming_sizes`, `holders`, `are_held`
Write          `add_nodes`, `add_links`, `increment`, `set_values`, `update_values`, `remove`
Derive         `cached` until a write, `following` across writes, `index`, `dense` for scratch
Settings       `metadata`, `set_metadata`
============== ==================================================================================

The commonest have a form for one atom, such as `find_node` and `name_of`, which spares NumPy's
set-up. What only `atoms`, `streams` and `spaces` need is in modules of functions beside the class:
`compact` for streams that are held as arrays, `frames`, `translation` and `flat_columns`.
"""
