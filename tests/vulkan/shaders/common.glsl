// SPDX-License-Identifier: MIT
// The extensions and bindings that every shader here shares.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

#if !defined(COMP) && !defined(VERT) && !defined(FRAG)
#extension GL_EXT_ray_tracing : require
#endif
#ifndef NO_RAYS
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT tlas;
#endif

layout(push_constant) uniform Constants { uvec4 constants; };
