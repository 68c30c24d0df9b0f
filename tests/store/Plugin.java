import org.neo4j.dbms.api.DatabaseManagementService;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.graphdb.Transaction;
import org.neo4j.graphdb.event.TransactionData;
import org.neo4j.graphdb.event.TransactionEventListenerAdapter;
import org.neo4j.kernel.extension.ExtensionFactory;
import org.neo4j.kernel.extension.ExtensionType;
import org.neo4j.kernel.extension.context.ExtensionContext;
import org.neo4j.kernel.lifecycle.Lifecycle;
import org.neo4j.kernel.lifecycle.LifecycleAdapter;
import org.neo4j.procedure.UserFunction;

/** What other people's servers have: a function that is not built in, and a quota that is checked at each commit. */
public class Plugin extends ExtensionFactory<Plugin.Needs> {
    public interface Needs {
        DatabaseManagementService databases();
    }

    public static class Functions {
        @UserFunction("plugin.answer")
        public long answer() {
            return 42;
        }
    }

    public Plugin() {
        super(ExtensionType.GLOBAL, "quota");
    }

    @Override
    public Lifecycle newInstance(ExtensionContext context, Needs needs) {
        var quota = new TransactionEventListenerAdapter<Void>() {
            @Override
            public Void beforeCommit(TransactionData changes, Transaction transaction, GraphDatabaseService database) {
                if (transaction.getAllNodes().stream().count() > 200) {
                    throw new IllegalStateException("This database holds 200 nodes");
                }
                return null;
            }
        };
        return LifecycleAdapter.onStart(() -> needs.databases().registerTransactionEventListener("neo4j", quota));
    }
}
