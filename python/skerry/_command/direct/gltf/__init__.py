"""glTF, GLB and VRM, patched: what a pack does not have to change stays as it is.

schema → file, primitives → materials, references → model → moving → patching → proof
                                                                      └ vertices, textures, storage, container
"""
