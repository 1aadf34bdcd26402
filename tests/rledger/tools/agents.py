"""Real agents with a scripted model, behind one interface. Nothing is traced or sent anywhere.

In each turn the model makes the calls that it is given, each under a new tool-call ID, and then stops.
"""

import asyncio
from itertools import count

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langsmith import tracing_context
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel


class LangGraph:
    def __init__(self, function):
        self.tool, self.calls, self._ids = tool(function, parse_docstring="Args:" in function.__doc__), [], count(1)
        graph = StateGraph(MessagesState).add_node("model", self._model).add_node("tools", ToolNode([self.tool]))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        self.graph, self.thread = graph.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}

    def _model(self, state):
        calls, self.calls = self.calls, []
        made = [{"name": self.tool.name, "args": each, "id": f"call-{next(self._ids)}"} for each in calls]
        return {"messages": [AIMessage("", tool_calls=made)]}

    def _run(self, given, thread):
        with tracing_context(enabled=False):
            is_async = self.tool.coroutine is not None
            state = asyncio.run(self.graph.ainvoke(given, thread)) if is_async else self.graph.invoke(given, thread)
        self.messages = state["messages"]
        self.heard = {each.tool_call_id: each.content for each in self.messages if isinstance(each, ToolMessage)}

    def turn(self, *calls):
        """What the model heard."""
        self.calls = calls
        self._run({"messages": [("user", "Go on.")]}, self.thread)
        return list(self.heard.values())[-len(calls) :]

    def replay_tools(self):
        """As after a crash between the tool's effect and its checkpoint."""
        self._run(None, next(each for each in self.graph.get_state_history(self.thread) if "tools" in each.next).config)

    def last_arguments(self):
        return [call["args"] for each in self.messages for call in getattr(each, "tool_calls", ())][-1]

    def schema(self):
        return convert_to_openai_tool(self.tool)


class PydanticAI:
    def __init__(self, function):
        self.agent, self.name = Agent(FunctionModel(self._model), tools=[function]), function.__name__
        self.agent.instrument = False
        self.calls, self.messages, self._ids = [], [], count(1)

    def _model(self, messages, info):
        calls, self.calls, (self.definition,) = self.calls, [], info.function_tools
        made = [ToolCallPart(self.name, each, f"call-{next(self._ids)}") for each in calls]
        return ModelResponse(made or [TextPart("That is all.")])

    def _parts(self, kind):
        return [part for each in self.messages for part in each.parts if isinstance(part, kind)]

    def turn(self, *calls):
        self.calls = calls
        self.messages = asyncio.run(self.agent.run("Go on.", message_history=self.messages)).all_messages()
        self.heard = {part.tool_call_id: part.content for part in self._parts(ToolReturnPart)}
        return list(self.heard.values())[-len(calls) :]

    def last_arguments(self):
        return self._parts(ToolCallPart)[-1].args_as_dict()

    def schema(self):
        self.turn()
        return self.definition.name, self.definition.description, self.definition.parameters_json_schema
