// SPDX-License-Identifier: MIT
// DXR's rules for a primitive's opacity and facing, and for culling by them. Combinational.
`default_nettype none

module rta_hit_flags (
    input  wire  [9:0] ray_flags_i,
    input  wire  [7:0] instance_flags_i,
    input  wire        geometry_opaque_i,
    input  wire        is_triangle_i,
    input  wire        front_i,            // clockwise, seen from the ray's origin
    output logic       opaque_o,
    output logic       front_o,
    output logic       culled_o
);
  logic [9:0] culling;  // the ray flags that would cull this primitive

  always_comb begin
    opaque_o = geometry_opaque_i;
    if (|(instance_flags_i & rta_abi_pkg::INSTANCE_FORCE_NON_OPAQUE)) opaque_o = 1'b0;
    if (|(instance_flags_i & rta_abi_pkg::INSTANCE_FORCE_OPAQUE)) opaque_o = 1'b1;
    if (|(ray_flags_i & rta_abi_pkg::RAY_FORCE_NON_OPAQUE)) opaque_o = 1'b0;
    if (|(ray_flags_i & rta_abi_pkg::RAY_FORCE_OPAQUE)) opaque_o = 1'b1;

    front_o =
        front_i != |(instance_flags_i & rta_abi_pkg::INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE);

    culling = opaque_o ? rta_abi_pkg::RAY_CULL_OPAQUE : rta_abi_pkg::RAY_CULL_NON_OPAQUE;
    if (is_triangle_i && (instance_flags_i & rta_abi_pkg::INSTANCE_TRIANGLE_CULL_DISABLE) == 8'd0)
      culling = culling | (front_o ? rta_abi_pkg::RAY_CULL_FRONT_FACING_TRIANGLES :
                                     rta_abi_pkg::RAY_CULL_BACK_FACING_TRIANGLES);
    culled_o = |(ray_flags_i & culling);
  end
endmodule
