// SPDX-License-Identifier: MIT
// The sign test of a leaf's two triangles, and the weights w of those that pass
// (docs/arithmetic.md).
//
// A job starts with valid_i, a whole number of rounds after the last, and takes the six corners of
// rta_triangle_shear in clocks 0 to 5. If the first triangle passes, valid_o is high in clock
// WEIGHTS_CLOCKS, and weight_o shows w[0], w[1] and w[2] from then on. The second follows three
// clocks later. If neither passes, miss_o is high for the round after that.
`default_nettype none

module rta_triangle_weights #(
    parameter int CONTEXT_BITS = 6
) (
    input  wire                     clk_i,
    input  wire                     rst_i,
    input  wire                     valid_i,
    input  wire  [CONTEXT_BITS-1:0] context_i,
    input  wire  [             1:0] enabled_i,
    input  wire  [            31:0] x_i,
    input  wire  [            31:0] y_i,

    output logic                    valid_o,
    output logic [CONTEXT_BITS-1:0] context_o,
    output logic                    second_o,
    output logic                    positive_o,     // side > 0
    output logic [            31:0] weight_o,
    output logic                    miss_o,
    output logic [CONTEXT_BITS-1:0] miss_context_o
);
  // Bit n is high in clock n of a job.
  logic [22:1] at;
  always_ff @(posedge clk_i) at <= rst_i ? '0 : {at[21:1], valid_i};

  logic [1:0] enabled;
  rta_relay #(.WIDTH(CONTEXT_BITS + 2), .CLOCKS(12)) job (
      .clk_i, .at_i({at[11:1], valid_i}), .data_i({context_i, enabled_i}),
      .data_o({context_o, enabled})
  );

  // Each corner makes an edge with the next, and a triangle's last with its first.
  logic [63:0] first, previous, j, k;
  always_ff @(posedge clk_i) begin
    if (valid_i || at[3]) first <= {y_i, x_i};
    if (valid_i || |at[5:1]) previous <= {y_i, x_i};
    if (|at[6:1]) {j, k} <= {previous, at[3] || at[6] ? first : {y_i, x_i}};
  end

  logic [23:0] rounded;
  logic [9:0] scale;
  logic [1:0] side;
  rta_fp_edge edges (
      .clk_i, .valid_i(|at[7:2]), .xj_i(j[31:0]), .yj_i(j[63:32]), .xk_i(k[31:0]), .yk_i(k[63:32]),
      .side_o(side), .scale_o(scale), .rounded_o(rounded)
  );

  // The edges arrive in clocks 10 to 15. Find each triangle's common side and largest scale.
  logic [9:0] scale_so_far, largest_scale;
  logic [1:0] side_so_far;
  logic passes, positive, first_passed, missed;
  always_ff @(posedge clk_i) begin
    if (|at[15:10]) begin
      if (at[10] || at[13] || scale > scale_so_far) scale_so_far <= scale;
      side_so_far <= at[10] || at[13] ? side : side & side_so_far;
    end
    if (at[12] || at[15]) begin
      largest_scale <= scale > scale_so_far ? scale : scale_so_far;
      passes <= enabled[at[15]] && |(side & side_so_far);
      positive <= side[0];
    end
    if (at[13]) first_passed <= passes;
    if (at[16]) {missed, miss_context_o} <= {!first_passed && !passes, context_o};
    valid_o <= !rst_i && (at[13] || at[16]) && passes;
    {second_o, positive_o} <= {at[16], positive};
  end
  assign miss_o = |at[22:17] && missed;

  logic [23:0] late_rounded;
  logic [9:0] late_scale;
  logic late_valid;
  rta_delay #(.WIDTH(34), .CLOCKS(3)) magnitudes (
      .clk_i, .rst_i, .valid_i(|at[15:10]), .data_i({scale, rounded}),
      .valid_o(late_valid), .data_o({late_scale, late_rounded})
  );

  always_ff @(posedge clk_i)
    if (late_valid && passes)
      weight_o <= rta_fp_pkg::pack(
          {2'b00, late_scale == 10'd0}, 1'b0,
          late_scale - largest_scale + (late_rounded[23] ? 10'd128 : 10'd127), late_rounded[22:0],
          1'b0, 1'b1
      );
endmodule
