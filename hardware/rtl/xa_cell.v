// One bit of the product: XOR and AND, into a toggle flip-flop.
module xa_cell (
    input  wire clk,
    input  wire clear,
    input  wire a,
    input  wire b1,
    input  wire b2,
    output wire c
);
  toggle_flip_flop sum (.clk(clk), .clear(clear), .t((b1 ^ b2) & a), .q(c));
endmodule
