"""The frozen, validated MDP and policy, and their readers."""
