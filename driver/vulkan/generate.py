#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: generate.py VK.XML h|c

Writes the layer's routine code from Vulkan's registry: the table of the driver's functions, and
the wrappers that only forward a call. registry.h declares what else the output defines.
"""
import re
import sys
from dataclasses import dataclass
from xml.etree import ElementTree

# Values of these types can name ray-tracing things. lower.h has a function for each.
LOWERED = {
    "VkAccessFlags": "lower_access",
    "VkAccessFlags2": "lower_access",
    "VkBufferUsageFlags": "lower_buffer_usage",
    "VkDescriptorType": "lower_descriptor_type",
    "VkPipelineStageFlagBits": "lower_pipeline_stages",
    "VkPipelineStageFlags": "lower_pipeline_stages",
    "VkPipelineStageFlags2": "lower_pipeline_stages",
    "VkShaderStageFlags": "lower_shader_stages",
}

# Commands whose effect lasts, and must be repeated when a command buffer is split.
SETS_STATE = re.compile(r"vkCmd(Set(?!Event|Checkpoint|Performance)|Bind\w*Buffers?2?(EXT)?$)")

# The parameters that say which part of the state a command sets.
SELECTS_STATE = re.compile(r"first[A-Z]|\w+Count$|faceMask")

# Scopes that must end in the command buffer in which they began.
SCOPE = re.compile(r"vkCmd(Begin|End)(Query|ConditionalRendering)")


@dataclass
class Field:
    """A member of a struct, or a parameter."""

    declaration: str
    type: str
    name: str
    length: str | None  # a C expression, for a pointer that is always safe to follow

    @staticmethod
    def parse(node: ElementTree.Element) -> "Field":
        text = (node.text or "") + "".join(
            ("" if child.tag == "comment" else child.text or "") + (child.tail or "")
            for child in node
        )
        kind, name = node.findtext("type", ""), node.findtext("name", "")
        length = node.get("altlen") or node.get("len", "1")
        followed = (
            text.startswith("const ")
            and text.count("*") == 1
            and kind not in ("void", "char")
            and not node.get("noautovalidity")
        )
        return Field(" ".join(text.split()), kind, name, length if followed else None)


def for_vulkan(nodes: list[ElementTree.Element]) -> list[ElementTree.Element]:
    """Newer registries also describe Vulkan SC."""
    return [node for node in nodes if "vulkan" in node.get("api", "vulkan").split(",")]


class Registry:
    """What vulkan_core.h declares."""

    def __init__(self, path: str) -> None:
        root = ElementTree.parse(path).getroot()
        extensions = [
            node
            for node in root.findall("extensions/extension")
            if "vulkan" in node.get("supported", "").split(",") and not node.get("platform")
        ]
        required = {
            item.get("name")
            for node in for_vulkan(root.findall("feature")) + extensions
            for item in node.findall("require/*")
        }
        self.extensions = [node.get("name", "") for node in extensions]
        self.structs: dict[str, list[Field]] = {}
        self.device_info_extensions: dict[str, str] = {}
        for node in root.findall("types/type[@category='struct']"):
            name = node.get("name", "")
            self.structs[name] = [Field.parse(m) for m in for_vulkan(node.findall("member"))]
            if name in required and "VkDeviceCreateInfo" in node.get("structextends", ""):
                self.device_info_extensions[name] = node.findall("member")[0].get("values", "")

        self.commands: dict[str, tuple[str, list[Field]]] = {}
        self.aliases: dict[str, str] = {}
        for node in for_vulkan(root.findall("commands/command")):
            name = node.get("name", node.findtext("proto/name", ""))
            parameters = [Field.parse(p) for p in for_vulkan(node.findall("param"))]
            if name not in required:
                continue
            if node.get("alias"):
                self.aliases[name] = node.get("alias", "")
            elif parameters[0].type in ("VkDevice", "VkQueue", "VkCommandBuffer"):
                self.commands[name] = (node.findtext("proto/type", ""), parameters)

    def needs_lowering(self, field: Field) -> bool:
        if "*" in field.declaration and not field.length:
            return False
        members = self.structs.get(field.type, [])
        return field.type in LOWERED or any(self.needs_lowering(member) for member in members)


class Generator:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.output: list[str] = []
        self.written: set[str] = set()

    def copy_field(self, field: Field, owner: str, siblings: list[Field]) -> list[str]:
        """Statements that move what a field points to into the arena, and lower its values."""
        value = owner + field.name
        if not field.length:
            return [] if "*" in field.declaration else self.copy_value(field.type, value)
        names = "|".join(sibling.name for sibling in siblings)
        length = re.sub(rf"\b({names})\b", owner + r"\1", field.length)
        copy = f"{value} = arena_copy(arena, {value}, ({length}) * sizeof(*{value}));"
        inner = self.copy_value(field.type, f"(({field.type} *){value})[i]")
        loop = [f"for (uint32_t i = 0; {value} && i < {length}; i++) {line}" for line in inner]
        return [f"if ({length}) {copy}"] + loop

    def copy_value(self, kind: str, value: str) -> list[str]:
        if kind in LOWERED:
            return [f"{value} = {LOWERED[kind]}({value});"]
        members = self.registry.structs.get(kind, [])
        body = [line for member in members for line in self.copy_field(member, "s->", members)]
        if body and kind not in self.written:
            self.written.add(kind)
            self.function(f"static void copy_{kind}(GPtrArray *arena, {kind} *s)", body)
        return [f"copy_{kind}(arena, &{value});"] if body else []

    def function(self, head: str, body: list[str]) -> None:
        self.output += [head, "{", *("\t" + line for line in body), "}", ""]

    def state_body(self, name: str, fields: list[Field]) -> list[str]:
        """Writes the struct and the replay function of a state command, and returns the rest."""
        members = " ".join(re.sub(r"^const (.*\])$", r"\1", f.declaration) + ";" for f in fields)
        self.output.append(f"struct {name} {{ struct state_command base; {members} }};")
        arguments = "".join(f", s->{field.name}" for field in fields)
        self.function(
            f"static void replay_{name}(const struct state_command *base, "
            "const struct device *device, VkCommandBuffer to)",
            [f"const struct {name} *s = (const void *)base;",
             f"device->next.{name[2:]}(to{arguments});"],
        )
        key = [field.name for field in fields if SELECTS_STATE.match(field.name)]
        key += ["0"] * (2 - len(key))
        body = [
            "GPtrArray *arena = recorder->arena;",
            f"struct {name} *s = arena_alloc(arena, sizeof(*s));",
            f"s->base = (struct state_command){{ replay_{name}, STATE_GRAPHICS, "
            f"{{ {', '.join(key)} }} }};",
        ]
        for field in fields:
            source = field.name if "[" in field.declaration else "&" + field.name
            body.append(f"memcpy((void *)&s->{field.name}, {source}, sizeof(s->{field.name}));")
        body += [line for field in fields for line in self.copy_field(field, "s->", fields)]
        return body + ["set_state(recorder, &s->base);"]

    def wrapper(self, name: str) -> bool:
        """Writes a wrapper if the command needs one."""
        result, fields = self.registry.commands[name]
        first, rest = fields[0], fields[1:]
        lowered = [field for field in rest if self.registry.needs_lowering(field)]
        if name.startswith("vkCmd"):
            body = ["struct command_buffer *recorder = command_buffer_find(commandBuffer);"]
            call = f"recorder->device->next.{name[2:]}(recorder->current"
        elif lowered:
            body, call = [], f"device_find({first.name})->next.{name[2:]}({first.name}"
        else:
            return False

        if SETS_STATE.match(name):
            body += self.state_body(name, rest)
        else:
            if scope := SCOPE.match(name):
                body.append(f"recorder->open_scopes += {1 if scope[1] == 'Begin' else -1};")
            if lowered:
                body.append("g_autoptr(GPtrArray) arena = arena_new();")
            body += [line for field in lowered for line in self.copy_field(field, "", fields)]
            call += "".join(f", {field.name}" for field in rest) + ");"
            body.append(call if result == "void" else "return " + call)
        parameters = ", ".join(field.declaration for field in fields)
        self.function(f"static {result} forward_{name}({parameters})", body)
        return True

    def table(self, declaration: str, rows: list[str]) -> None:
        self.output += [f"const {declaration}[] = {{", *(f"\t{row}," for row in rows)]
        self.output += ["\t{ 0 },", "};", ""]

    def source(self) -> None:
        registry = self.registry
        self.output += [
            '#pragma GCC diagnostic ignored "-Wunused-parameter"',
            '#include "vulkan/command-buffer.h"',
            '#include "vulkan/lower.h"',
            "",
        ]
        wrapped = [name for name in registry.commands if self.wrapper(name)]
        self.table("struct entry_point forwarding_entry_points",
                   [f"ENTRY_POINT({name}, forward_{name})" for name in wrapped])
        self.table("struct alias command_aliases",
                   [f'{{ "{alias}", "{name}" }}' for alias, name in registry.aliases.items()])
        self.table("struct known_extension known_extensions",
                   [f'{{ "{name}" }}' for name in registry.extensions])
        self.table("struct struct_size device_info_extensions",
                   [f"{{ {tag}, sizeof({name}) }}"
                    for name, tag in registry.device_info_extensions.items()])
        self.table("struct function_slot device_function_slots",
                   [f'{{ "{name}", offsetof(struct device_functions, {name[2:]}) }}'
                    for name in registry.commands])

    def header(self) -> None:
        members = [f"\tPFN_{name} {name[2:]};" for name in self.registry.commands]
        self.output += ["struct device_functions {", *members, "};"]


def main(path: str, kind: str) -> None:
    generator = Generator(Registry(path))
    if kind == "h":
        generator.header()
    else:
        generator.source()
    print("/* Written by generate.py from Vulkan's registry. */", *generator.output, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
