"""Modifiers and Geometry Nodes for a painted ring."""

import bpy

from bench import painted


def add(obj, kind, **settings):
    modifier = obj.modifiers.new("Suspect", kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    return modifier


class Nodes:
    """A Geometry Nodes modifier, built as a chain."""

    def __init__(self, obj):
        self.tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            self.tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        self.input, self.output = (self.tree.nodes.new(f"NodeGroup{it}") for it in ("Input", "Output"))
        self.end(self.input.outputs[0])
        self.modifier = add(obj, "NODES", node_group=self.tree)

    def node(self, kind, inputs=(), **settings):
        """Each input, by name or number, is an output to link or a value."""
        node = self.tree.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in dict(inputs).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node

    def out(self, kind, inputs=(), **settings):
        return self.node(kind, inputs, **settings).outputs[0]

    def end(self, geometry):
        self.geometry = geometry
        self.tree.links.new(geometry, self.output.inputs[0])
        return self

    def then(self, kind, inputs=(), **settings):
        return self.end(self.out(kind, {0: self.geometry, **dict(inputs)}, **settings))

    def join(self, geometry):
        joined = self.node("JoinGeometry", {0: self.geometry})
        self.tree.links.new(geometry, joined.inputs[0])
        return self.end(joined.outputs[0])

    def argument(self, kind, value):
        """An input of the modifier."""
        key = self.tree.interface.new_socket(kind, socket_type=f"NodeSocket{kind}").identifier
        if hasattr(self.modifier, "properties"):
            getattr(self.modifier.properties.inputs, key).value = value
        else:
            self.modifier[key] = value
        return self.input.outputs[kind]

    def uv(self):
        """By a name that only evaluation reveals."""
        name = self.out("FunctionNodeInputString", string="UVMap")
        return self.out("InputNamedAttribute", {"Name": name}, data_type="FLOAT_VECTOR")

    def store_uv(self, value):
        return self.then(
            "StoreNamedAttribute", {"Name": "UVMap", "Value": value}, data_type="FLOAT2", domain="CORNER"
        )

    def face(self, number):
        index = self.out("InputIndex")
        return self.out("ShaderNodeMath", {0: index, 1: number, 2: 0}, operation="COMPARE")


def bystander(material=None):
    """A ring that is not packed."""
    active, obj = bpy.context.object, painted.ring("Bystander")
    obj.data.materials.append(material)
    obj.select_set(False)
    bpy.context.view_layer.objects.active = active
    return obj


def cutter(**settings):
    """For a Boolean modifier, a small ring across the painted one."""
    obj = bystander(painted.material("Cut", {}))
    obj.location, obj.scale, obj.rotation_euler = (1, 0.03, 0.3), (0.4, 0.4, 0.4), (1.2, 0.1, 0)
    obj.hide_render = True
    return {"object": obj, **settings}


def transfer_uvs(obj, source):
    settings = {"use_loop_data": True, "data_types_loops": {"UV"}, "loop_mapping": "TOPOLOGY"}
    return add(obj, "DATA_TRANSFER", object=source, **settings)
