// SPDX-License-Identifier: MIT
// Finds frames in a stream of bytes, which it takes at up to one a clock.
//
// Payload bytes come out before their frame is checked. end_o is high for one
// clock after the last of them, and good_o with it if length and CRC are right.
// header_o is valid from the first payload byte to the end_o of a good frame.
`default_nettype none

module rta_link_decoder (
    input  wire                         clk_i,
    input  wire                         rst_i,
    input  wire                         valid_i,
    input  wire                   [7:0] data_i,
    output rta_link_pkg::header_t       header_o,
    output logic                        payload_valid_o,
    output logic                  [7:0] payload_o,
    output logic                        end_o,
    output logic                        good_o
);
  logic escaped, byte_valid, flag;
  logic [7:0] plain;

  always_ff @(posedge clk_i) begin
    byte_valid <= valid_i && data_i != rta_link_pkg::FLAG && data_i != rta_link_pkg::ESCAPE;
    flag <= valid_i && data_i == rta_link_pkg::FLAG;
    if (valid_i) begin
      plain   <= escaped ? data_i ^ rta_link_pkg::ESCAPE_XOR : data_i;
      escaped <= data_i == rta_link_pkg::ESCAPE;
    end
    if (rst_i) {escaped, byte_valid, flag} <= '0;
  end

  logic [31:0] crc;
  logic [ 8:0] granule;  // of the payload; all ones in the header
  logic [ 3:0] offset;
  logic in_header, in_trailer, too_long;

  assign in_header = granule[8];

  always_ff @(posedge clk_i) begin
    payload_valid_o <= byte_valid && !in_header && !in_trailer;
    end_o <= flag && !(in_header && offset == '0);
    good_o <= flag && in_trailer && offset == 4'd4 && !too_long && crc == rta_link_pkg::CRC_GOOD;

    if (byte_valid) begin
      crc <= rta_link_pkg::crc_step(crc, plain);
      payload_o <= plain;
      offset <= offset + 1'b1;
      if (in_header) header_o <= {plain, header_o[127:8]};
      if (&offset && in_trailer) too_long <= 1'b1;
      if (&offset && !in_trailer) begin
        granule <= granule + 1'b1;
        // With its last byte still to come, the header stands one byte too high.
        in_trailer <= in_header ? header_o[23:16] == '0 : granule[7:0] + 1'b1 == header_o.length;
      end
    end

    if (flag || rst_i) begin
      crc <= rta_link_pkg::CRC_START;
      granule <= '1;
      {offset, in_trailer, too_long} <= '0;
    end
    if (rst_i) {payload_valid_o, end_o, good_o} <= '0;
  end
endmodule
