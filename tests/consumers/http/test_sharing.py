import asyncio

from consumers.http.sharing import SharedCall


def together(questions):
    calls = []

    def work(numbers, asked):
        calls.append(numbers)
        return [12 // number for number in numbers]

    async def ask():
        shared = SharedCall(work)
        return await asyncio.gather(*map(shared, questions), return_exceptions=True)

    return asyncio.run(ask()), calls


def test_questions_that_come_together_share_one_call_and_get_their_own_replies():
    assert together([[1], [2, 3], [4]]) == ([[12], [6, 4], [3]], [[1, 2, 3, 4]])


def test_a_question_that_fails_does_not_fail_its_company():
    (first, failed, last), _ = together([[1], [0], [4]])
    assert (first, type(failed), last) == ([12], ZeroDivisionError, [3])
