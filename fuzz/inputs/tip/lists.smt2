; Parametric data, matches and higher-order functions.
(declare-datatype list (par (a) ((nil) (cons (head a) (tail (list a))))))
(declare-datatype Nat ((Z) (S (p Nat))))
(declare-sort Any 0)
(define-fun-rec map (par (a b) (((f (=> a b)) (xs (list a))) (list b)))
  (match xs ((nil (_ nil b)) ((cons y ys) (cons (@ f y) (map f ys))))))
(define-fun one () Nat (S Z))
(prove (par (a) (forall ((xs (list a)) (n Nat))
  (=> (distinct n one) (= (map (lambda ((x a)) x) xs) (let ((ys xs)) (ite (= n Z) ys xs)))))))
