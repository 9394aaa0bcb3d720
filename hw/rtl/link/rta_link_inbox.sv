// SPDX-License-Identifier: MIT
// Holds the host's payload until its frame has been checked, then hands it to
// the core as granules.
//
// Bytes are written speculatively. end_i, never in the same clock as a byte, keeps
// those since the last end_i if keep_i is high and forgets them if not.
// overflow_o says that some of them found no room.
`default_nettype none

module rta_link_inbox #(
    parameter int BYTES = 16384  // a power of two
) (
    input  wire          clk_i,
    input  wire          rst_i,
    input  wire          valid_i,
    input  wire  [  7:0] data_i,
    input  wire          end_i,
    input  wire          keep_i,
    output logic         overflow_o,
    output logic [ 15:0] received_o,  // granules kept so far
    output logic [ 15:0] limit_o,     // what received_o can reach before the core takes more
    output logic         valid_o,
    input  wire          ready_i,
    output logic [127:0] data_o
);
  localparam int BITS = $clog2(BYTES);

  logic [19:0] wr_position, rd_position;
  logic [7:0] read_data;
  logic write, read, read_valid, read_last, shift;

  assign limit_o = rd_position[19:4] + 16'(BYTES / 16);
  assign write = valid_i && wr_position[BITS:4] != limit_o[BITS-4:0];
  assign shift = read_valid && !valid_o;
  assign read = rd_position[BITS:4] != received_o[BITS-4:0] && (!read_valid || shift);

  always_ff @(posedge clk_i) begin
    if (write) wr_position <= wr_position + 1'b1;
    else if (valid_i) overflow_o <= 1'b1;
    if (end_i) begin
      overflow_o <= 1'b0;
      if (keep_i) received_o <= wr_position[19:4];
      else wr_position <= {received_o, 4'b0};
    end

    if (read) begin
      rd_position <= rd_position + 1'b1;
      read_last   <= &rd_position[3:0];
    end
    read_valid <= read || (read_valid && !shift);
    if (shift) data_o <= {read_data, data_o[127:8]};
    valid_o <= valid_o ? !ready_i : shift && read_last;

    if (rst_i) {wr_position, rd_position, received_o, overflow_o, read_valid, valid_o} <= '0;
  end

  rta_ram #(
      .WIDTH(8),
      .DEPTH(BYTES)
  ) ram (
      .clk_i,
      .wr_en_i  (write),
      .wr_addr_i(wr_position[BITS-1:0]),
      .wr_data_i(data_i),
      .rd_en_i  (read),
      .rd_addr_i(rd_position[BITS-1:0]),
      .rd_data_o(read_data)
  );
endmodule
