// SPDX-License-Identifier: MIT
// Turns a trace's rays, in any format, into whole struct rta_cursor_ray records.
//
// start_i is a pulse; the format, options and camera stay steady until the last ray has left. One
// granule is taken in each clock. A camera's rays are made here, and the input is then unused.
`default_nettype none

module rta_ray_source (
    input wire clk_i,
    input wire rst_i,

    input wire                       start_i,
    input wire                [ 7:0] format_i,
    input wire                [30:0] count_i,
    input wire               [127:0] options_i,
    input wire rta_abi_pkg::camera_t camera_i,

    input  wire          in_valid_i,
    output logic         in_ready_o,
    input  wire  [127:0] in_data_i,

    output logic         ray_valid_o,
    input  wire          ray_ready_i,
    output logic [511:0] ray_o
);
  logic from_camera, camera_valid, take;
  logic [127:0] camera_data;
  logic [1:0] index, last_index;

  assign in_ready_o = !ray_valid_o || ray_ready_i;
  assign take = (camera_valid || in_valid_i) && in_ready_o;
  assign from_camera = format_i == rta_abi_pkg::RAYS_CAMERA;

  rta_camera camera (
      .clk_i,
      .rst_i,
      .start_i(start_i && from_camera),
      .count_i,
      .camera_i,
      .valid_o(camera_valid),
      .ready_i(in_ready_o),
      .data_o (camera_data)
  );

  always_ff @(posedge clk_i) begin
    if (ray_ready_i) ray_valid_o <= 1'b0;
    if (take) begin
      case (index)
        2'd0: ray_o[127:0] <= camera_valid ? camera_data : in_data_i;
        2'd1: ray_o[255:128] <= camera_valid ? camera_data : in_data_i;
        2'd2: ray_o[383:256] <= in_data_i;
        default: ray_o[511:384] <= in_data_i;
      endcase
      index <= index == last_index ? '0 : index + 1'b1;
      ray_valid_o <= index == last_index;
    end
    if (start_i) begin
      ray_o[511:256] <= {128'd0, options_i};
      case (format_i)
        rta_abi_pkg::RAYS_LONG: last_index <= 2'd2;
        rta_abi_pkg::RAYS_CURSOR: last_index <= 2'd3;
        default: last_index <= 2'd1;
      endcase
    end
    if (rst_i) {ray_valid_o, index} <= '0;
  end
endmodule
