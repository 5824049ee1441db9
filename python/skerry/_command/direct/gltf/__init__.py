"""glTF, GLB and VRM, patched: what a pack does not have to change stays as it is.

`file` and `primitives` read, `paint` and `nodes` describe, and `model` makes parts of that. After the pack,
`moving` says what each corner gets. `vertices`, `textures`, `storage` and `container` write it, and `proof`
reads it back.
"""
