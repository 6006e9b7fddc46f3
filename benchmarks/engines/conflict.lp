needs(A,B) :- depends_on(A,B).
needs(A,C) :- depends_on(A,B), needs(B,C).
answer(S,A,B) :- conflicts_with(A,B), needs(S,A), needs(S,B).
