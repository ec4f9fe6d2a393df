pragma circom 2.0.0;

// The prover knows two factors of c. The public inputs are c, and a tag that the proof is bound to.
template Factors() {
    signal input a;
    signal input b;
    signal input tag;
    signal output c;
    signal t;
    c <== a * b;
    t <== tag * tag;
}

component main {public [tag]} = Factors();
