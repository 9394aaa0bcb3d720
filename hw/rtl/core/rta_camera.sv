// SPDX-License-Identifier: MIT
// Makes a camera's rays, each as the two granules of a struct rta_ray.
//
// start_i is a pulse; the camera stays steady until the last ray has left. One axis of
// (corner + x * right) + y * down enters the pipeline in each clock, so a ray takes three. Each row
// begins with three more, which send y * down through the same multiplier and first adder.
`default_nettype none

module rta_camera (
    input wire clk_i,
    input wire rst_i,

    input wire                       start_i,
    input wire                [30:0] count_i,
    // verilator lint_off UNUSEDSIGNAL
    input wire rta_abi_pkg::camera_t camera_i,
    // verilator lint_on UNUSEDSIGNAL

    output logic         valid_o,
    input  wire          ready_i,
    output logic [127:0] data_o
);
  localparam int QUEUE_DEPTH = 16;

  function automatic logic [31:0] to_float(input logic [15:0] n);
    logic [3:0] top;
    top = '0;
    for (int i = 1; i < 16; i++) if (n[i]) top = i[3:0];
    to_float = n == '0 ? '0 : {1'b0, 8'd127 + 8'(top), 15'(n << (4'd15 - top)), 8'b0};
  endfunction

  function automatic logic [31:0] on_axis(input logic [95:0] vector, input logic [1:0] axis);
    on_axis = axis[1] ? vector[95:64] : axis[0] ? vector[63:32] : vector[31:0];
  endfunction

  // Step through the pixels. The pipeline cannot stall, so a ray's last axis enters it only when
  // the output queue has room for that ray.

  logic [30:0] rays_left;
  logic [15:0] x, y;
  logic [1:0] axis;
  logic [$clog2(QUEUE_DEPTH):0] promised;
  logic new_row, issue, ray_issued, ray_taken, row_ends;

  assign issue = rays_left != '0 && !promised[$clog2(QUEUE_DEPTH)];
  assign ray_issued = issue && axis[1] && !new_row;
  assign row_ends = x + 1'b1 == camera_i.width[15:0];

  always_ff @(posedge clk_i) begin
    if (issue) axis <= axis[1] ? '0 : axis + 1'b1;
    if (issue && axis[1]) new_row <= !new_row && row_ends;
    if (ray_issued) begin
      rays_left <= rays_left - 1'b1;
      x <= row_ends ? '0 : x + 1'b1;
      if (row_ends) y <= y + 1'b1;
    end
    if (ray_issued != ray_taken) promised <= promised + {{$clog2(QUEUE_DEPTH) {ray_taken}}, 1'b1};
    if (start_i) begin
      rays_left <= count_i;
      {x, y} <= {16'd0, camera_i.first_row[15:0]};
      {new_row, axis} <= {1'b1, 2'd0};
    end
    if (rst_i) {rays_left, promised} <= '0;
  end

  // x * right, or y * down

  logic chosen_valid, chosen_row, factors_valid, factors_row, product_valid, product_row;
  logic [1:0] chosen_axis, factors_axis, product_axis;
  logic [15:0] chosen;
  logic [31:0] coordinate, stride, product;

  always_ff @(posedge clk_i) begin
    {chosen_valid, factors_valid} <= rst_i ? '0 : {issue, chosen_valid};
    if (issue) {chosen_row, chosen_axis, chosen} <= {new_row, axis, new_row ? y : x};
    if (chosen_valid) begin
      {factors_row, factors_axis} <= {chosen_row, chosen_axis};
      coordinate <= to_float(chosen);
      stride <= on_axis(chosen_row ? camera_i.down : camera_i.right, chosen_axis);
    end
  end

  // verilator lint_off PINCONNECTEMPTY
  rta_fp_mul scale (
      .clk_i,
      .rst_i,
      .valid_i  (factors_valid),
      .a_i      (coordinate),
      .b_i      (stride),
      .valid_o  (product_valid),
      .product_o(product)
  );

  rta_delay #(
      .WIDTH (3),
      .CLOCKS(rta_fp_pkg::MUL_CLOCKS)
  ) beside_scale (
      .clk_i,
      .rst_i,
      .valid_i(factors_valid),
      .data_i ({factors_row, factors_axis}),
      .valid_o(),
      .data_o ({product_row, product_axis})
  );

  // Add the corner. The term y * down passes the same adder, with zero added, so that it replaces
  // the previous row's exactly when the new row's first ray needs it.

  logic partial_valid, partial_row;
  logic [1:0] partial_axis;
  logic [31:0] partial;
  logic [95:0] row_term;

  rta_fp_add add_corner (
      .clk_i,
      .rst_i,
      .valid_i(product_valid),
      .a_i    (product_row ? 32'd0 : on_axis(camera_i.corner, product_axis)),
      .b_i    (product),
      .valid_o(partial_valid),
      .sum_o  (partial)
  );

  rta_delay #(
      .WIDTH (3),
      .CLOCKS(rta_fp_pkg::ADD_CLOCKS)
  ) beside_add_corner (
      .clk_i,
      .rst_i,
      .valid_i(product_valid),
      .data_i ({product_row, product_axis}),
      .valid_o(),
      .data_o ({partial_row, partial_axis})
  );

  always_ff @(posedge clk_i)
    if (partial_valid && partial_row) row_term <= {partial, row_term[95:32]};

  // Add the row's term, and gather the three axes.

  logic sum_valid;
  logic [1:0] gathered;
  logic [31:0] sum;
  logic [63:0] earlier_sums;

  rta_fp_add add_row (
      .clk_i,
      .rst_i,
      .valid_i(partial_valid && !partial_row),
      .a_i    (partial),
      .b_i    (on_axis(row_term, partial_axis)),
      .valid_o(sum_valid),
      .sum_o  (sum)
  );

  always_ff @(posedge clk_i) begin
    if (sum_valid) begin
      earlier_sums <= {sum, earlier_sums[63:32]};
      gathered <= gathered[1] ? '0 : gathered + 1'b1;
    end
    if (rst_i) gathered <= '0;
  end

  logic second_granule;
  logic [95:0] direction;

  rta_fifo #(
      .WIDTH(96),
      .DEPTH(QUEUE_DEPTH)
  ) directions (
      .clk_i,
      .rst_i,
      .in_valid_i (sum_valid && gathered[1]),
      .in_ready_o (),
      .in_data_i  ({sum, earlier_sums}),
      .out_valid_o(valid_o),
      .out_ready_i(ray_taken),
      .out_data_o (direction),
      .count_o    ()
  );
  // verilator lint_on PINCONNECTEMPTY

  assign ray_taken = valid_o && ready_i && second_granule;
  assign data_o = second_granule ? {camera_i.tmax, direction} : {camera_i.tmin, camera_i.eye};

  always_ff @(posedge clk_i) second_granule <= !rst_i && second_granule != (valid_o && ready_i);

`ifndef SYNTHESIS
  rta_assert directions_have_room (clk_i, rst_i, !directions.in_valid_i || directions.in_ready_o);
`endif
endmodule
