answer(A,B) :- depends_on(A,B).
answer(A,C) :- depends_on(A,B), answer(B,C).
