"""The intermediate form that every language is lowered into, and its evaluator."""
