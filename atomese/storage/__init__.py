"""Columns, the hash index and the incoming index: the only layer that knows the layout.

The library's own layers reach a space through two attributes, whose underscore only hides them from
users. `space._store` is its `Store`, which speaks in arrays of int64 ids, with MISSING for no atom.
`Word._code` is the number by which a store knows a type, and `Word._family` holds the codes of that
type and all below it. Neither ids nor codes survive a snapshot. Call a store's methods under
`reading`, and those that write under `writing`.

============== ==================================================================================
List           `ids`, `stored_ids`, `type_counts`, `with_members`
Describe       `types`, `names`, `arities`, `member`, `members`, `counts`, `is_alive`
Look up        `find_nodes`, `find_links`, `incoming`, `incoming_sizes`, `holders`, `are_held`
Write          `add_nodes`, `add_links`, `increment`, `remove`; `keep_new_ids` before a callback
Read values    `column`, `coded_column`, `value_list`, `value_keys`, `valued_ids`, `values_of`
Write values   `set_column`, `set_coded_column`, `delete_column`, `update_values`
Derive         `cached` until a write; `following` and `following_streams` across writes; `index`
Settings       `metadata`, `set_metadata`
============== ==================================================================================

The commonest have a form for one atom, such as `find_node`, `name_of` and `value_of`, which spares
NumPy's set-up. What only `atoms`, `streams` and `spaces` need is in modules of functions beside the
class: `compact` for streams that are held as arrays, `frames`, `translation` and `flat_columns`.
The methods of `Atom` and `AtomSpace` that handle one atom also call the `fast_path` directly.
"""
